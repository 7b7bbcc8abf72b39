"""A real MongoDB server on loopback, with its own data folder."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pymongo


def find_mongod():
    return shutil.which("mongod", path=os.pathsep.join([*os.get_exec_path(), str(Path(sys.prefix, "tools", "bin"))]))


class Mongod:
    def __init__(self, folder, *arguments):
        self.folder, self.arguments = Path(folder), arguments
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.uri = f"mongodb://127.0.0.1:{self.port}"

    def start(self):
        program = find_mongod()
        if program is None:
            raise RuntimeError("mongod is not installed. `make setup` installs it.")
        log = self.folder / "mongod.log"
        self.process = subprocess.Popen(
            [
                *(program, "--dbpath", self.folder, "--logpath", log, "--logappend", "--nounixsocket"),
                *("--bind_ip", "127.0.0.1", "--port", str(self.port), "--wiredTigerCacheSizeGB", "0.25"),
                *("--setParameter", "diagnosticDataCollectionEnabled=false", *self.arguments),
            ],
            stdout=subprocess.DEVNULL,
        )
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                with pymongo.MongoClient(self.uri, serverSelectionTimeoutMS=200) as client:
                    client.admin.command("ping")
                return self
            except pymongo.errors.ConnectionFailure:
                continue
        self.kill()
        raise RuntimeError(f"mongod did not start:\n{log.read_text()[-2000:]}")

    def kill(self):
        """Ends the server as a power cut would. `start` brings it back on the same port and data."""
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
