"""What a step works with: the settings, the published tables, the run's own tables, and Spark."""

from collections.abc import Collection, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from skilltide_core.settings import Settings
from skilltide_core.warehouse.delta import DataFile
from skilltide_core.warehouse.runs import Run
from skilltide_core.warehouse.tables import OBSERVATIONS, PINNED, Table
from skilltide_core.warehouse.warehouse import Warehouse

if TYPE_CHECKING:
    from spark_jobs.frames import Frames

_BRIEF_BYTES = 500 << 20
#: Of what is stored, a run reads little but the keys.
_READ_SHARE = 0.1


@dataclass
class Job:
    settings: Settings
    warehouse: Warehouse
    run: Run
    #: The published run. What a step has to do is the difference between its tables and this run's.
    base: Run
    cleanup: ExitStack
    #: Roughly how much there is to read that is not in the warehouse yet.
    incoming_bytes: int = 0

    @cached_property
    def frames(self) -> "Frames":
        """Starts Spark, which a step with nothing to do never needs."""
        from spark_jobs.frames import Frames
        from spark_jobs.session import spark_session

        size = self.incoming_bytes + _READ_SHARE * sum(file.size for file in self.files(OBSERVATIONS))
        return Frames(self.cleanup.enter_context(spark_session(self.settings, size < _BRIEF_BYTES)), self.warehouse)

    def files(self, table: Table, parts: Collection[str] | None = None) -> frozenset[DataFile]:
        files = self.warehouse.files(table, self.run)
        return files if parts is None else frozenset(file for file in files if file.part in parts)

    def added(self, table: Table) -> frozenset[DataFile]:
        return self.files(table) - self.warehouse.files(table, self.base)

    def changed(self, table: Table) -> frozenset[DataFile]:
        """The files that this run has added or removed."""
        return self.files(table) ^ self.warehouse.files(table, self.base)

    def commit(self, table: Table, add: Iterable[DataFile], remove: Iterable[DataFile] = ()) -> None:
        version = self.warehouse.stored(table).commit(self.files(table).difference(remove).union(add))
        if table in PINNED:
            self.run.versions[table.name] = version
