"""Starting Spark, on this machine or on a cluster, and putting its failures into words."""

import logging
import os
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from skilltide_core.errors import SkilltideError
from skilltide_core.settings import Settings
from spark_jobs.java import java_home
from spark_jobs.progress import showing_progress

#: Where executors on a cluster unpack our packages, relative to their working folder.
SHIPPED = Path("skilltide-code")
SHIPPED_MODEL = SHIPPED / "model"
_PACKAGES = ("skilltide_core", "ner", "spark_jobs")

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
}


def is_local(settings: Settings) -> bool:
    return re.fullmatch(r"local(\[.*])?", settings.master) is not None


def properties(settings: Settings) -> dict[str, str]:
    log_settings = Path(__file__).with_name("log4j2.properties").as_uri()
    chosen = _EVERYWHERE | {
        "spark.app.name": "skilltide",
        "spark.master": settings.master,
        "spark.driver.defaultJavaOptions": f"-Dlog4j2.configurationFile={log_settings} -XX:+UseParallelGC",
    }
    if is_local(settings):
        chosen |= {
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.memory": f"{1024 + 512 * (os.cpu_count() or 1)}m",
        }
    else:
        chosen |= {"spark.executorEnv.PYTHONPATH": str(SHIPPED), "spark.executor.memory": "2g"}
        if settings.device == "cuda":
            # Segmenting is done on the CPU, so it takes several tasks to keep one GPU busy.
            chosen |= {"spark.executor.resource.gpu.amount": "1", "spark.task.resource.gpu.amount": "0.125"}
    return chosen | settings.spark


@contextmanager
def spark_session(settings: Settings) -> Iterator[SparkSession]:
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
        chosen = properties(settings)
        if not is_local(settings):
            archives = (f"{_pack(Path(folder), settings.model)}#{SHIPPED}", chosen.get("spark.archives"))
            chosen["spark.archives"] = ",".join(filter(None, archives))
        spark = SparkSession.builder.config(map=dict(chosen)).getOrCreate()
        try:
            with showing_progress(spark):
                yield spark
        finally:
            spark.stop()


def _pack(folder: Path, model: Path | None) -> Path:
    """Our packages and the user's model, so that executors need only our dependencies installed."""
    root = Path(__file__).parents[1]
    contents = {name: root / name for name in _PACKAGES} | ({SHIPPED_MODEL.name: model} if model else {})
    with zipfile.ZipFile(folder / "code.zip", "w", strict_timestamps=False) as archive:
        for name, source in contents.items():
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
