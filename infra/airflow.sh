#!/usr/bin/env bash
# Airflow with skilltide's DAGs, in its own environment (.venv-airflow) and with its state in .services/airflow.
#   infra/airflow.sh install       install it, unless it is there
#   infra/airflow.sh start         run it on loopback until Ctrl-C; AIRFLOW_PORT chooses the port (8080)
#   infra/airflow.sh ARGUMENT...   any `airflow` command with the same settings, such as: dags list
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
environment=$root/.venv-airflow
airflow=$environment/bin/airflow
requirement="apache-airflow~=3.4.1"
port=${AIRFLOW_PORT:-8080}

export AIRFLOW_HOME=${AIRFLOW_HOME:-$root/.services/airflow}
# Variables outrank airflow.cfg. Whoever has set one of these has the last word.
export AIRFLOW__CORE__DAGS_FOLDER=${AIRFLOW__CORE__DAGS_FOLDER:-$root/dags}
export AIRFLOW__CORE__DEFAULT_TIMEZONE=${AIRFLOW__CORE__DEFAULT_TIMEZONE:-Asia/Shanghai}
export AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY=${AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY:-60}
export AIRFLOW__CORE__PARALLELISM=${AIRFLOW__CORE__PARALLELISM:-6}
# Spark takes every core, and the API server may then need more than the usual five seconds.
export AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT=${AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT:-60}
export AIRFLOW__API__HOST=${AIRFLOW__API__HOST:-127.0.0.1}
export AIRFLOW__API__PORT=$port
export AIRFLOW__CORE__EXECUTION_API_SERVER_URL=http://127.0.0.1:$port/execution/
export AIRFLOW__CORE__LOAD_EXAMPLES=false
export AIRFLOW__METRICS__OTEL_ON=false AIRFLOW__TRACES__OTEL_ON=false SCARF_ANALYTICS=false
# Tasks report to the API server over HTTP, which must not go through a proxy.
no_proxy=${no_proxy:-${NO_PROXY:-}}
[ "$no_proxy" = "*" ] || no_proxy=127.0.0.1${no_proxy:+,$no_proxy}
export no_proxy

fail() {
    echo "error: $1" >&2
    exit 1
}

is_installed() {
    # Written last, so that an interrupted installation is done again. A moved environment no longer works.
    [ "$(cat "$environment/.installed" 2>/dev/null)" = "$requirement $environment" ]
}

install() {
    is_installed && return
    echo "Installing Airflow in $environment" >&2
    local python=$root/.venv/bin/python
    [ -x "$python" ] || python=${PYTHON:-python3}
    "$python" -m venv --clear "$environment"
    "$environment/bin/python" -m pip install --quiet --disable-pip-version-check "$requirement"
    echo "$requirement $environment" >"$environment/.installed"
}

make_home() {
    is_installed || fail "Airflow is not installed. Run: $0 install"
    # It holds the password and the keys that sign tokens.
    mkdir -p "$(dirname "$AIRFLOW_HOME")"
    [ -d "$AIRFLOW_HOME" ] || mkdir -m 700 "$AIRFLOW_HOME"
}

# Makes or upgrades the database. The pools are made once, so that changes to their slots last.
prepare() {
    [ "$AIRFLOW_HOME/.prepared" -nt "$environment/.installed" ] && return
    local log=$AIRFLOW_HOME/prepare.log
    { "$airflow" db migrate && "$airflow" pools import "$root/dags/pools.json"; } >"$log" 2>&1 ||
        fail "Airflow's database could not be prepared. See $log"
    touch "$AIRFLOW_HOME/.prepared"
}

is_listening() {
    (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null
}

pids=()
names=()

launch() {
    set -m # A process group of its own, which Ctrl-C does not reach and `stop` can end whole.
    "$airflow" "$@" >"$AIRFLOW_HOME/$1.log" 2>&1 </dev/null &
    set +m
    pids+=($!)
    names+=("$1")
}

require_all_running() {
    for index in "${!pids[@]}"; do
        kill -0 "${pids[index]}" 2>/dev/null ||
            fail "Airflow's ${names[index]} has stopped. See $AIRFLOW_HOME/${names[index]}.log"
    done
}

# Last started, first stopped, since tasks report to the API server. The scheduler would wait hours for a crawl, and
# any command can be cut short, so each part has 15 seconds. Airflow takes up the unfinished tasks at its next start.
stop() {
    trap '' INT TERM HUP PIPE
    set +e
    echo "Stopping Airflow." >&2
    for ((index = ${#pids[@]} - 1; index >= 0; index--)); do
        kill "${pids[index]}"
        for _ in {1..75}; do
            kill -0 "${pids[index]}" || break
            sleep 0.2
        done
        kill -KILL -- "-${pids[index]}"
        wait "${pids[index]}"
    done 2>/dev/null
}

# Not `airflow standalone`, whose two log servers listen on every interface and cannot be told otherwise.
start() {
    trap stop EXIT
    trap 'exit 0' INT TERM HUP
    launch api-server
    until is_listening; do
        require_all_running
        sleep 0.5
    done
    launch dag-processor
    launch scheduler --skip-serve-logs
    echo "Airflow is at http://127.0.0.1:$port. Ctrl-C stops it."
    echo "The user is admin, and the password is in $AIRFLOW_HOME/simple_auth_manager_passwords.json.generated"
    while require_all_running; do sleep 1; done
}

case ${1:-} in
"")
    echo "usage: $0 install | start | AIRFLOW_ARGUMENT..." >&2
    exit 2
    ;;
install)
    install
    ;;
start)
    if is_listening; then fail "port $port is taken. Choose another with AIRFLOW_PORT."; fi
    make_home
    prepare
    start
    ;;
*)
    make_home
    prepare
    exec "$airflow" "$@"
    ;;
esac
