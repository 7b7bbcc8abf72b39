#!/bin/sh
# Starts or stops a MongoDB server on loopback, with its data under .services/.
#   infra/services.sh [start|stop|status]        MONGO_PORT chooses the port (27017).
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
folder=$root/.services/mongo
port=${MONGO_PORT:-27017}
PATH=$PATH:$root/.venv/tools/bin

# After a crash the file outlives the server, and its number may by now be another program's.
running() {
    pid=$(cat "$folder/pid" 2>/dev/null) && ps -ww -p "$pid" -o args= 2>/dev/null | grep -qF -- "--dbpath $folder"
}

report() {
    echo "MongoDB is running: mongodb://127.0.0.1:$(cat "$folder/port")/skilltide"
}

case ${1:-start} in
start)
    if ! running; then
        command -v mongod >/dev/null || { echo "error: mongod is not installed. Run: make setup" >&2; exit 1; }
        mkdir -p "$folder"
        echo "$port" >"$folder/port"
        # In the background by itself, because mongod has no --fork on macOS.
        : >"$folder/log"
        nohup mongod --dbpath "$folder" --bind_ip 127.0.0.1 --port "$port" --nounixsocket \
            >>"$folder/log" 2>&1 </dev/null &
        echo $! >"$folder/pid"
        until grep -q "Waiting for connections" "$folder/log"; do
            sleep 0.2
            if ! running; then
                echo "error: mongod did not start. See $folder/log" >&2
                echo "  If port $port is taken, choose another with MONGO_PORT." >&2
                exit 1
            fi
        done
    fi
    report
    ;;
stop)
    if running; then
        kill "$pid"
        while running; do sleep 0.2; done
    fi
    echo "MongoDB is stopped. Its data stays in $folder"
    ;;
status)
    running || { echo "MongoDB is not running."; exit 1; }
    report
    ;;
*)
    echo "usage: $0 [start|stop|status]" >&2
    exit 2
    ;;
esac
