"""Time, CPU and peak memory of a command, with the JVM and the workers that it starts."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    #: The greatest sum of resident memory over the processes, so shared pages count more than once.
    peak_gigabytes: float


def measure(*arguments: object, folder: Path | None = None) -> Cost:
    """Run `skilltide` with these arguments."""
    return cost_of([str(Path(sys.executable).with_name("skilltide")), *map(str, arguments)], folder)


def cost_of(command: Sequence[str], folder: Path | None = None) -> Cost:
    """Run any program in that folder. If it fails, the error has what it wrote to standard error as a note."""
    began, peak, cpu = time.monotonic(), 0, {}
    with TemporaryFile() as said, ThreadPoolExecutor(1) as waiter:
        root = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=said)
        ended = waiter.submit(lambda: (*os.wait4(root.pid, 0), time.monotonic()))
        # Each look takes a few milliseconds from the command.
        while not wait([ended], min(0.05 + (time.monotonic() - began) / 20, 0.5)).done:
            resident = 0
            with suppress(psutil.Error):
                for process in (root, *root.children(recursive=True)):
                    # A child that Java has only just spawned still shows all of Java's memory as its own.
                    resident += process.memory_info().rss if process.pid in cpu else 0
                    cpu[process.pid] = sum(process.cpu_times()[:2])
            peak = max(peak, resident)
        _, status, usage, finished = ended.result()
        if status:
            said.seek(0)
            error = subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
            error.add_note(said.read()[-2000:].decode(errors="replace"))
            raise error
    # The system's own count is exact, but leaves out Java, which the command does not wait for.
    return Cost(finished - began, max(sum(cpu.values()), usage.ru_utime + usage.ru_stime), peak / 1e9)
