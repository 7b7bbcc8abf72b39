"""Starting Spark, on this machine or on a cluster, and putting its failures into words."""

import logging
import os
import re
import signal
import subprocess
import sys
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from skilltide_core.errors import SkilltideError
from skilltide_core.settings import Settings
from spark_jobs.java import java_home
from spark_jobs.progress import showing_progress

#: Where executors on a cluster unpack our packages, relative to their working folder.
SHIPPED = Path("skilltide-code")
#: The settings that name a folder which executors need.
_MODELS = ("model", "classifier")
_PACKAGES = ("skilltide_core", "ner", "spark_jobs")

#: In a brief run, Java's optimising compiler takes more time than its code saves.
_QUICK_COMPILER = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"

_EVERYWHERE = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.session.timeZone": "Asia/Shanghai",
    "spark.sql.parquet.compression.codec": "zstd",
    "spark.io.compression.zstd.level": "1",
    "spark.hadoop.parquet.compression.codec.zstd.level": "1",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.columnarReaderBatchSize": "1024",
    "spark.hadoop.parquet.block.size": str(32 << 20),
    "spark.sql.execution.arrow.maxRecordsPerBatch": "4096",
    # Sizes are of compressed files, and a broadcast table is many times larger in memory.
    "spark.sql.autoBroadcastJoinThreshold": "4m",
    "spark.sql.sources.parallelPartitionDiscovery.threshold": "1000000",
    # Delta's log says which files count, so Hadoop's markers and checksum files only cost time.
    "spark.hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs": "false",
    "spark.hadoop.fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.sql.codegen.cache.maxEntries": "2000",
}


def is_local(settings: Settings) -> bool:
    return re.fullmatch(r"local(\[.*])?", settings.master) is not None


def on_workers(settings: Settings, name: str) -> Path | None:
    """Where a worker finds the user's model or classifier. None stands for the shipped one."""
    if (folder := _folder(settings, name)) is None:
        return None
    return folder.resolve() if is_local(settings) else SHIPPED / name


def _folder(settings: Settings, name: str) -> Path | None:
    """The setting `model` may be the name of a shipped tagger."""
    from ner.tagging import model_folder

    given = getattr(settings, name)
    return model_folder(given) if given and name == "model" else given


def properties(settings: Settings, brief: bool = False) -> dict[str, str]:
    chosen = _EVERYWHERE | {
        "spark.app.name": "skilltide",
        "spark.master": settings.master,
        "spark.driver.defaultJavaOptions": f"-XX:+UseParallelGC {_QUICK_COMPILER if brief else ''}",
    }
    if is_local(settings):
        chosen |= {
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.memory": f"{(512 if brief else 1024) + 512 * (os.cpu_count() or 1)}m",
        }
    else:
        chosen |= {"spark.executorEnv.PYTHONPATH": str(SHIPPED), "spark.executor.memory": "2g"}
        if settings.device == "cuda":
            # Segmenting is done on the CPU, so it takes several tasks to keep one GPU busy.
            chosen |= {"spark.executor.resource.gpu.amount": "1", "spark.task.resource.gpu.amount": "0.125"}
    return chosen | settings.spark


@contextmanager
def spark_session(settings: Settings, brief: bool = False) -> Iterator[SparkSession]:
    """A session of our own, stopped afterwards; or, where the caller has Spark running, one beside theirs."""
    if running := SparkSession.getActiveSession():
        borrowed = running.newSession()
        for name, value in properties(settings).items():
            if borrowed.conf.isModifiable(name):
                borrowed.conf.set(name, value)
        with showing_progress(borrowed):
            yield borrowed
        return
    os.environ["JAVA_HOME"] = str(java_home())
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    if is_local(settings):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    logging.getLogger("DataFrameQueryContextLogger").disabled = True
    with TemporaryDirectory(prefix="skilltide-") as folder:
        chosen = properties(settings, brief)
        if not is_local(settings):
            archives = (f"{_pack(Path(folder), settings)}#{SHIPPED}", chosen.get("spark.archives"))
            chosen["spark.archives"] = ",".join(filter(None, archives))
        spark = _start(SparkConf(loadDefaults=False).setAll(list(chosen.items())))
        try:
            with showing_progress(spark):
                yield spark
        finally:
            spark.stop()


def _start(conf: SparkConf) -> SparkSession:
    # A failure reaches the user as an exception, so Java's own output is shown only when it is asked for.
    output = sys.__stderr__ if conf.contains("spark.log.level") else subprocess.DEVNULL
    gateway = SparkContext._gateway or launch_gateway(conf, {"stdout": output, "stderr": output})
    on_interrupt = signal.getsignal(signal.SIGINT)
    context = SparkContext(conf=conf, gateway=gateway)
    # PySpark's own handler calls Java in the middle of another call. Stopping the session cancels its jobs anyway.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, on_interrupt)
    logging.getLogger().addFilter(_is_not_from_py4j)
    logging.getLogger("py4j").setLevel(logging.CRITICAL)
    return SparkSession(context)


def _is_not_from_py4j(record: logging.LogRecord) -> bool:
    """It logs a traceback for every interrupted call, partly through the root logger."""
    return Path(record.pathname).parent.name != "py4j"


def _pack(folder: Path, settings: Settings) -> Path:
    """Our packages and the user's models, so that executors need only our dependencies installed."""
    root = Path(__file__).parents[1]
    contents = {name: root / name for name in _PACKAGES} | {name: _folder(settings, name) for name in _MODELS}
    with zipfile.ZipFile(folder / "code.zip", "w", strict_timestamps=False) as archive:
        for name, source in contents.items():
            if source is None:
                continue
            for path in source.rglob("*"):
                if path.is_file() and path.suffix != ".pyc":
                    archive.write(path, name / path.relative_to(source))
    return folder / "code.zip"


def in_plain_words(error: BaseException) -> SkilltideError | None:
    """The cause of a Spark failure without its stack traces, or None for an error from elsewhere."""
    if not isinstance(error, PySparkException | Py4JError):
        return None
    report = str(error)
    if raised := re.search(r"^[\w.]*SkilltideError: (.*(?:\n  \S.*)*)", report, re.MULTILINE):
        return SkilltideError(raised[1])
    causes = re.findall(r"^(?:Caused by: |: )?([\w.$]*(?:Error|Exception)\b.*)", report, re.MULTILINE)
    return SkilltideError(
        f"Spark failed: {(causes[-1] if causes else report.strip())[:500]}",
        "The published tables are unchanged. SKILLTIDE_SPARK=spark.log.level=WARN shows Spark's own log.",
    )
