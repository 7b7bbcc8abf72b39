"""Between a table's files and Spark DataFrames."""

import re
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from skilltide_core.warehouse.delta import DataFile
from skilltide_core.warehouse.tables import PART, Table
from skilltide_core.warehouse.warehouse import Warehouse

Item = TypeVar("Item")

_FILE_BYTES_PER_TASK = 16 << 20
_SHUFFLE_TASKS = "spark.sql.shuffle.partitions"


def spark_schema(*fields: pa.Field) -> StructType:
    return from_arrow_schema(pa.schema(field.remove_metadata() for field in fields))


def without(rows: DataFrame, history: DataFrame, key: list[str]) -> DataFrame:
    """The rows whose key is not in history. Narrowing history first keeps it out of the shuffle when rows are few."""
    return rows.join(history.select(*key).join(rows.select(*key), key, "semi"), key, "anti")


class Frames:
    def __init__(self, spark: SparkSession, warehouse: Warehouse) -> None:
        self.spark = spark
        self._warehouse = warehouse
        self._largest_read = 0

    @property
    def cores(self) -> int:
        return self.spark.sparkContext.defaultParallelism

    def read(self, table: Table, files: Collection[DataFile]) -> DataFrame:
        """These files' rows, with the partition column if the table has one."""
        rows = self.read_paths([file.path for file in files], spark_schema(*table.schema))
        if not table.partitioned:
            return rows
        return rows.withColumn(PART, F.regexp_extract(_file_path(files), f"/{PART}=([^/]+)/[^/]+$", 1))

    def read_paths(self, paths: Collection[Path], schema: StructType) -> DataFrame:
        if not paths:
            return self.spark.range(1).select(*(F.lit(None).cast(f.dataType).alias(f.name) for f in schema)).limit(0)
        # Spark's 200 shuffle tasks are far too many for a night and too few for a backfill.
        self._largest_read = max(self._largest_read, sum(path.stat().st_size for path in paths))
        self.spark.conf.set(_SHUFFLE_TASKS, self.cores * (1 + self._largest_read // _FILE_BYTES_PER_TASK // self.cores))
        patterns = [re.sub(r"([\\*?\[\]{}])", r"\\\1", f"file:{path}") for path in sorted(paths)]
        return self.spark.read.schema(schema).option("recursiveFileLookup", "true").parquet(*patterns)

    def from_workers(
        self,
        items: Sequence[Item],
        read: Callable[[Item], Iterable[pa.RecordBatch]],
        schema: StructType,
        tasks_per_core: int,
    ) -> DataFrame:
        """The rows that workers get by reading each item."""
        shared = self.spark.sparkContext.broadcast(items)

        def read_each(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in batches:
                for index in batch["id"].to_pylist():
                    yield from read(shared.value[index])

        tasks = min(len(items), self.cores * tasks_per_core)
        return self.spark.range(len(items), numPartitions=tasks).mapInArrow(read_each, schema)

    def holding(self, table: Table, files: Collection[DataFile], keys: DataFrame) -> frozenset[DataFile]:
        """The files that hold any of these keys, found by reading the key columns alone."""
        if not files:
            return frozenset()
        rows = self.read_paths([file.path for file in files], spark_schema(*table.schema))
        found = rows.withColumn("file_path", _file_path(files)).join(keys, keys.columns, "semi")
        paths = [row.file_path for row in found.select("file_path").distinct().collect()]
        depth = 3 if table.partitioned else 2
        endings = {tuple(path.split("/")[-depth:]) for path in paths}
        return frozenset(file for file in files if file.path.parts[-depth:] in endings)

    def write(self, table: Table, rows: DataFrame) -> frozenset[DataFile]:
        """Write rows beside the table's files. They belong to no version until they are committed."""
        stored = self._warehouse.stored(table)
        folder, partition = stored.new_folder(), [PART] if table.partitioned else []
        typed = [rows[field.name].cast(field.dataType) for field in spark_schema(*table.schema)]
        rows.select(*typed, *partition).write.partitionBy(partition).parquet(f"file:{folder}")
        return stored.written(folder)

    def stage(self, rows: DataFrame, rows_per_file: int = 0) -> list[Path]:
        folder = self._warehouse.scratch / uuid.uuid4().hex
        rows.write.options(compression="lz4_raw", maxRecordsPerFile=rows_per_file).parquet(f"file:{folder}")
        return sorted(folder.glob("*.parquet"))

    def saved(self, rows: DataFrame) -> DataFrame:
        """Compute rows once for several uses. Unlike a cache, this outlives an executor and reads single columns."""
        return self.read_paths(self.stage(rows), rows.schema)


def _file_path(files: Collection[DataFile]) -> F.Column:
    return F.col("_metadata.file_path") if files else F.lit("")
