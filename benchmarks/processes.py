"""Time, CPU and peak memory of a command, with the JVM and the workers that it starts."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    #: The greatest sum of resident memory over the processes, so shared pages count more than once.
    peak_gigabytes: float


def measure(*arguments: object) -> Cost:
    """Run `skilltide` with these arguments."""
    command = [str(Path(sys.executable).with_name("skilltide")), *map(str, arguments)]
    began, peak, cpu = time.monotonic(), 0, {}
    root = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with ThreadPoolExecutor(1) as waiter:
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
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    # The system's own count is exact, but leaves out Java, which the command does not wait for.
    return Cost(finished - began, max(sum(cpu.values()), usage.ru_utime + usage.ru_stime), peak / 1e9)
