"""One Delta table as a set of Parquet files: list a version's files, and commit a new set."""

import json
import shutil
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable
from deltalake.exceptions import DeltaError
from deltalake.transaction import AddAction, RemoveAction

from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.tables import FORMAT_VERSION, PART, Table

_FORMAT_PROPERTY = "skilltide.formatVersion"


@dataclass(frozen=True, order=True)
class DataFile:
    path: Path
    #: Its partition, or "" in a table that has none.
    part: str
    size: int
    rows: int


def written(folder: Path) -> frozenset[DataFile]:
    """The files with rows under a new folder."""
    from pyarrow.parquet import read_metadata

    return frozenset(
        DataFile(path, path.parent.name.partition(f"{PART}=")[2], path.stat().st_size, rows)
        for path in folder.rglob("*.parquet")
        # A task that Spark gave up on may still be writing its own copy.
        if "_temporary" not in path.relative_to(folder).parts and (rows := read_metadata(path).num_rows)
    )


class StoredTable:
    def __init__(self, warehouse: Path, table: Table) -> None:
        self.table = table
        self.folder = warehouse / table.name

    def exists(self) -> bool:
        return any(self.folder.glob("_delta_log/*.json"))

    def create(self) -> None:
        DeltaTable.create(
            self.folder,
            self._delta_schema(),
            partition_by=self._partition_columns(),
            name=self.table.name,
            description=self.table.meaning,
            # Log clean-up would delete a pinned version after 30 days.
            configuration={"delta.enableExpiredLogCleanup": "false", _FORMAT_PROPERTY: str(FORMAT_VERSION)},
            raise_if_key_not_exists=False,
        )

    def stamp(self) -> None:
        """Mark the table with this release's format, which older releases refuse."""
        delta, stamp = self._open(None), {_FORMAT_PROPERTY: str(FORMAT_VERSION)}
        if not stamp.items() <= delta.metadata().configuration.items():
            delta.alter.set_table_properties(stamp, raise_if_not_exists=False)

    def files(self, version: int | None = None) -> frozenset[DataFile]:
        """The files of that version, or of the newest."""
        return self._files_of(self._open(version))

    def new_folder(self) -> Path:
        """Where to write files that are not yet part of any version."""
        return self.folder / uuid.uuid4().hex

    def commit(self, files: Iterable[DataFile]) -> int:
        """Make these the table's files, whatever a failed run left in it, and return that version."""
        delta = self._open(None)
        wanted, held = frozenset(files), self._files_of(delta)
        actions: list[AddAction | RemoveAction] = [
            *map(self._addition, sorted(wanted - held)),
            *map(self._removal, sorted(held - wanted)),
        ]
        if not actions:
            return delta.version()
        try:
            delta.create_write_transaction(actions, "append", self._delta_schema(), self._partition_columns())
        except DeltaError as error:
            raise SkilltideError(f"{self.folder} could not be written: {error}") from error
        return self._open(None).version()

    def rows(self, version: int | None = None) -> list[dict[str, Any]]:
        """Every row of a bookkeeping table."""
        from pyarrow.parquet import ParquetFile

        return [row for file in sorted(self.files(version)) for row in ParquetFile(file.path).read().to_pylist()]

    def replace_rows(self, rows: list[dict[str, Any]]) -> int:
        """Overwrite a bookkeeping table."""
        from pyarrow.parquet import write_table

        folder = self.new_folder()
        folder.mkdir()
        write_table(pa.Table.from_pylist(rows, self.table.schema), folder / "rows.parquet")
        return self.commit(written(folder))

    def vacuum(self, keep_versions: Iterable[int]) -> int:
        """Delete the files that neither the newest version nor those named need, and return how many."""
        deleted = self._open(None).vacuum(
            0, dry_run=False, enforce_retention_duration=False, full=True, keep_versions=sorted(keep_versions)
        )
        for unfinished in list(self.folder.glob("*/_temporary")):  # Left by a killed Spark job. Delta spares them.
            shutil.rmtree(unfinished)
        for folder in sorted((path for path in self.folder.rglob("*") if path.is_dir()), reverse=True):
            if not any(folder.iterdir()):
                folder.rmdir()
        return len(deleted)

    def _open(self, version: int | None) -> DeltaTable:
        delta = DeltaTable(self.folder, version=version)
        stamp = delta.metadata().configuration.get(_FORMAT_PROPERTY)
        if stamp is None:
            raise SkilltideError(f"{self.folder} is not a skilltide table.", "Choose another folder with --warehouse.")
        if int(stamp) > FORMAT_VERSION:
            raise SkilltideError(
                f"{self.folder} has format {stamp}, and this release reads up to {FORMAT_VERSION}.",
                "Upgrade skilltide.",
            )
        return delta

    def _files_of(self, delta: DeltaTable) -> frozenset[DataFile]:
        added = pa.RecordBatchReader.from_stream(delta.get_add_actions(flatten=True)).read_all().to_pylist()
        return frozenset(
            DataFile(self.folder / a["path"], a.get(f"partition.{PART}", ""), a["size_bytes"], a["num_records"])
            for a in added
        )

    def _addition(self, file: DataFile) -> AddAction:
        statistics = json.dumps({"numRecords": file.rows})
        return AddAction(self._relative(file), file.size, self._partition(file), _milliseconds(), True, statistics)

    def _removal(self, file: DataFile) -> RemoveAction:
        return RemoveAction(self._relative(file), True, _milliseconds(), file.size, self._partition(file))

    def _relative(self, file: DataFile) -> str:
        return file.path.relative_to(self.folder).as_posix()

    def _partition(self, file: DataFile) -> dict[str, str | None]:
        return dict.fromkeys(self._partition_columns(), file.part)

    def _partition_columns(self) -> list[str]:
        return [PART] if self.table.partitioned else []

    def _delta_schema(self) -> pa.Schema:
        return pa.schema([*self.table.schema, *((name, pa.string()) for name in self._partition_columns())])


def _milliseconds() -> int:
    return time.time_ns() // 1_000_000
