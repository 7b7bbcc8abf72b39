"""Spark's progress on standard error: a bar on a terminal, and now and then a line in a log."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from py4j.protocol import Py4JError
from pyspark.sql import SparkSession
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn

log = logging.getLogger("skilltide")
_SECONDS_BETWEEN_LINES = 30


@contextmanager
def showing_progress(spark: SparkSession) -> Iterator[None]:
    console, finished = Console(stderr=True), threading.Event()
    bar = Progress(SpinnerColumn(), BarColumn(), MofNCompleteColumn(), "tasks", console=console, transient=True)
    task, tracker = bar.add_task(""), spark.sparkContext.statusTracker()

    def watch() -> None:
        with suppress(Py4JError):  # If Spark dies, the step reports it.
            while not finished.wait(0.5 if console.is_terminal else _SECONDS_BETWEEN_LINES):
                stages = [stage for stage in map(tracker.getStageInfo, tracker.getActiveStageIds()) if stage]
                done, total = sum(s.numCompletedTasks for s in stages), sum(s.numTasks for s in stages)
                if total and console.is_terminal:
                    bar.update(task, completed=done, total=total)
                elif total:
                    log.info("  %d of %d tasks done", done, total)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    if console.is_terminal:
        bar.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
        if console.is_terminal:
            bar.stop()
