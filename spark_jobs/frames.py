"""Spark's view of the tables: their narrow columns, and where each row lies.

Spark joins, sorts and groups keys. Texts stay out of Java: a DataFrame names rows by `FILE` and `ROW`, and Python
tasks fetch and write them.
"""

import gc
import pickle
import re
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from math import ceil
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from skilltide_core.warehouse.delta import DataFile, written
from skilltide_core.warehouse.tables import PART, Table
from skilltide_core.warehouse.warehouse import Warehouse
from spark_jobs.files import (
    CHUNK_BYTES,
    DROPPED,
    FILE,
    ROW,
    Outlet,
    address,
    count,
    edited,
    read_file,
    read_rows,
    split,
    unpacked_bytes,
)

Item = TypeVar("Item")

_GROUP = "in_group"
_BUFFER_ROWS = 4096
_ROWS_PER_SHUFFLE_TASK = 250_000
#: A task holds no more postings than this, and is not worth starting for fewer than the second.
_MOST_ROWS, _LEAST_ROWS = 50_000, 500


class Saved(NamedTuple):
    rows: DataFrame
    size: int


def spark_schema(*fields: pa.Field) -> StructType:
    return from_arrow_schema(pa.schema(field.remove_metadata() for field in fields))


def among(rows: DataFrame, keys: DataFrame) -> DataFrame:
    return rows.join(keys, keys.columns, "semi")


def without(rows: DataFrame, history: DataFrame, key: list[str]) -> DataFrame:
    """The rows whose key is not in history. Narrowing history first keeps it out of the shuffle when rows are few."""
    return rows.join(among(history.select(*key), rows.select(*key)), key, "anti")


class Frames:
    def __init__(self, spark: SparkSession, warehouse: Warehouse) -> None:
        self.spark = spark
        self._warehouse = warehouse
        self._largest_read = 0

    @property
    def cores(self) -> int:
        return self.spark.sparkContext.defaultParallelism

    def outlet(self, table: Table | None = None) -> Outlet:
        """For files beside the table's, which belong to no version until they are committed; or for scratch files."""
        if table is None:
            return Outlet(self._warehouse.scratch / uuid.uuid4().hex)
        return Outlet(self._warehouse.stored(table).new_folder(), table.schema)

    def read(self, table: Table, files: Collection[DataFile]) -> DataFrame:
        """These files' rows with `FILE` and `ROW`, and with the partition column if the table has one."""
        rows = self._read(files, spark_schema(*table.schema))
        path, number = map(F.col, ("_metadata.file_path", "_metadata.row_index")) if files else (F.lit(""), F.lit(0))
        rows = rows.withColumns({FILE: F.substring_index(path, "/", -2), ROW: number.cast("long")})
        folder = F.substring_index(FILE, "/", 1)
        return rows.withColumn(PART, F.substring_index(folder, "=", -1)) if table.partitioned else rows

    def _read(self, files: Collection[DataFile], schema: StructType) -> DataFrame:
        if not files:
            return self.spark.range(1).select(*(F.lit(None).cast(f.dataType).alias(f.name) for f in schema)).limit(0)
        # Spark's 200 shuffle tasks are far too many for a night and too few for a backfill.
        self._largest_read = max(self._largest_read, count(files))
        tasks = self.cores * ceil(self._largest_read / _ROWS_PER_SHUFFLE_TASK / self.cores)
        self.spark.conf.set("spark.sql.shuffle.partitions", tasks)
        patterns = [re.sub(r"([\\*?\[\]{}])", r"\\\1", f"file:{file.path}") for file in sorted(files)]
        return self.spark.read.schema(schema).option("recursiveFileLookup", "true").parquet(*patterns)

    def saved(self, rows: DataFrame) -> Saved:
        """Compute rows once for several uses. Unlike a cache, this outlives an executor and reads single columns."""
        folder = self.outlet().folder
        rows.write.options(compression="lz4_raw").parquet(f"file:{folder}")
        files = written(folder)
        return Saved(self._read(files, rows.schema), count(files))

    def tasks(self, rows: int, unpacked: float = 0) -> int:
        """How many tasks should share this many postings, which take that much memory."""
        needed = ceil(max(rows / _MOST_ROWS, unpacked / CHUNK_BYTES) / self.cores) * self.cores
        return max(min(needed, ceil(max(rows / _LEAST_ROWS, unpacked / CHUNK_BYTES))), 1)

    def each(self, items: Sequence[Item], work: Callable[[Item], Iterable[Any]], tasks: int) -> list[Any]:
        """All that workers report of these items, which are dealt out in turn to so many tasks."""
        if not items:
            return []
        tasks = min(tasks, len(items))
        shared = self.spark.sparkContext.broadcast(items)

        def work_on_share(batches: Iterable[pa.RecordBatch]) -> Iterator[Any]:
            for task in (task for batch in batches for task in batch["id"].to_pylist()):
                for item in shared.value[task::tasks]:
                    yield from work(item)

        return _reports(self.spark.range(tasks, numPartitions=tasks), work_on_share)

    def gather(
        self,
        wanted: Saved,
        files: Collection[DataFile],
        schema: pa.Schema,
        order: Sequence[str],
        finish: Callable[[pa.Table], Iterable[Any]],
        prepare: Callable[[pa.Table], pa.Table] | None = None,
    ) -> list[Any]:
        """Fetch the columns in `schema` for the wanted rows, and bring together rows that are near in `order`.

        Rows are fetched in the order of their files, and go through `prepare` with the columns of `wanted`. They cross
        Spark's shuffle as a few Arrow buffers. `finish` gets one range of `order`, and what it reports is returned.
        """
        if not wanted.size:
            return []
        # The largest file tells how long rows are, without a look at every footer.
        largest = max(files, key=lambda file: file.size)
        tasks = self.tasks(wanted.size, wanted.size * unpacked_bytes(largest) / largest.rows)
        shared = self.spark.sparkContext.broadcast({address(file): file for file in files})

        def send(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for named in _whole(batches):
                rows = _fetched(named, shared.value, schema)
                for group, held in split(prepare(rows) if prepare else rows, _GROUP):
                    for batch in held.combine_chunks().to_batches(_BUFFER_ROWS):
                        yield pa.record_batch({_GROUP: pa.array([group], pa.int32()), "rows": [_as_bytes(batch)]})

        def receive(batches: Iterable[pa.RecordBatch]) -> Iterator[Any]:
            buffers = (cell.as_buffer() for batch in batches for cell in batch["rows"])
            for rows in _whole(batch for buffer in buffers for batch in pa.ipc.open_stream(buffer)):
                yield from finish(rows.drop_columns(_GROUP))

        grouped = wanted.rows.repartitionByRange(tasks, *order).withColumn(_GROUP, F.spark_partition_id())
        sent = grouped.repartitionByRange(tasks, FILE, ROW).mapInArrow(send, f"{_GROUP} int, rows binary")
        return _reports(sent.repartitionById(tasks, _GROUP), receive)

    def rewrite(self, table: Table, bundles: Sequence[Sequence[DataFile]], edits: DataFrame) -> list[DataFile]:
        """Write each bundle of files as one new file of the table. `edited` says what `edits` holds."""
        if not bundles:
            return []
        outlet, shared = self.outlet(table), self.spark.sparkContext.broadcast(bundles)

        def write(batches: Iterable[pa.RecordBatch]) -> Iterator[DataFile]:
            for named in _whole(batches):
                for number, own in split(named, _GROUP):
                    bundle, by_file = shared.value[number], dict(split(own, FILE))
                    rows = [edited(read_file(file, table.schema), by_file[address(file)]) for file in bundle]
                    yield from outlet.write(pa.concat_tables(rows), bundle[0].part)

        numbers = [{FILE: address(file), _GROUP: n} for n, bundle in enumerate(bundles) for file in bundle]
        listed = self.spark.createDataFrame(pa.Table.from_pylist(numbers))
        # The list itself goes along, so that a file with no edits is written too.
        routed = edits.join(F.broadcast(listed), FILE).unionByName(listed, allowMissingColumns=True)
        tasks = min(len(bundles), self.tasks(sum(map(count, bundles))))
        return _reports(routed.repartitionById(tasks, F.col(_GROUP).cast("int")), write)

    def remove(self, table: Table, files: Collection[DataFile], doomed: DataFrame) -> frozenset[DataFile]:
        """These files, with those that hold any of the rows written anew without them."""
        edits = self.saved(doomed.select(FILE, ROW, F.lit(True).alias(DROPPED)))
        stale = holding(files, edits)
        return frozenset(files).difference(stale).union(self.rewrite(table, [[file] for file in stale], edits.rows))


def holding(files: Iterable[DataFile], rows: Saved) -> list[DataFile]:
    """The files in which these rows lie."""
    named = {row[FILE] for row in rows.rows.select(FILE).distinct().collect()} if rows.size else set()
    return sorted(file for file in files if address(file) in named)


def _reports(rows: DataFrame, work: Callable[[Iterable[pa.RecordBatch]], Iterable[Any]]) -> list[Any]:
    """Run `work` on each of Spark's partitions, and collect the small things that it yields."""

    def report(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        # What a worker has loaded stays, and the collector would go through it all again and again.
        gc.freeze()
        gc.set_threshold(100_000)
        yield pa.record_batch({"pickled": [pickle.dumps(list(work(batches)))]})

    return [item for row in rows.mapInArrow(report, "pickled binary").collect() for item in pickle.loads(row.pickled)]


def _whole(batches: Iterable[pa.RecordBatch]) -> list[pa.Table]:
    """A task's rows as one table, unless it has none."""
    return [pa.Table.from_batches(held)] if (held := list(batches)) else []


def _fetched(named: pa.Table, files: Mapping[str, DataFile], schema: pa.Schema) -> pa.Table:
    named = named.sort_by([(FILE, "ascending"), (ROW, "ascending")])
    places = split(named.select([FILE, ROW]), FILE)
    rows = pa.concat_tables(part for name, held in places for part in read_rows(files[name], schema, held[ROW]))
    own = named.drop_columns([FILE, ROW])
    return pa.table([*rows.columns, *own.columns], names=[*rows.column_names, *own.column_names]).combine_chunks()


def _as_bytes(rows: pa.RecordBatch) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as stream:
        stream.write_batch(rows)
    return sink.getvalue().to_pybytes()
