"""Time, CPU and peak memory of a command, with the JVM and the workers that it starts."""

import subprocess
import sys
import time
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
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as root:
        while root.poll() is None:
            resident = 0
            with suppress(psutil.Error):
                for process in (root, *root.children(recursive=True)):
                    # A child that Java has only just spawned still shows all of Java's memory as its own.
                    resident += process.memory_info().rss if process.pid in cpu else 0
                    cpu[process.pid] = sum(process.cpu_times()[:2])
            peak = max(peak, resident)
            time.sleep(min(0.005 + (time.monotonic() - began) / 100, 0.3))
    if root.returncode:
        raise subprocess.CalledProcessError(root.returncode, command)
    return Cost(time.monotonic() - began, sum(cpu.values()), peak / 1e9)
