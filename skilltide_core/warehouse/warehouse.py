"""A folder of Delta tables, with one writer at a time and one published run."""

import logging
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.delta import DataFile, StoredTable
from skilltide_core.warehouse.runs import Run, Status
from skilltide_core.warehouse.tables import INTERNAL, PINNED, PUBLIC, RUNS, SKILL_ALIASES, Table

log = logging.getLogger("skilltide")


class Warehouse:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        #: Results that a step needs only while it runs. Executors write here too.
        self.scratch = self.folder / ".skilltide-scratch"
        self._listed: dict[tuple[str, int], frozenset[DataFile]] = {}

    def stored(self, table: Table) -> StoredTable:
        return StoredTable(self.folder, table)

    def files(self, table: Table, run: Run) -> frozenset[DataFile]:
        """The table as that run left it; the newest version of a table that runs do not pin."""
        if table not in PINNED:
            return self.stored(table).files()
        version = run.version_of(table.name)
        if (table.name, version) not in self._listed:
            self._listed[table.name, version] = self.stored(table).files(version) if version else frozenset()
        return self._listed[table.name, version]

    def skill_aliases(self, run: Run) -> bytes | None:
        """The alias file that the run's counts were built with. Format 1 did not keep it."""
        version = run.version_of(SKILL_ALIASES.name)
        return next((row["content"] for row in self.stored(SKILL_ALIASES).rows(version)), None) if version else None

    def runs(self) -> list[Run]:
        stored = self.stored(RUNS)
        return [Run.from_row(row) for row in stored.rows()] if stored.exists() else []

    def save(self, *changed: Run) -> int:
        """Record these runs in one commit, and return its version. Saving a run as published is what publishes it."""
        runs = {run.number: run for run in (*self.runs(), *changed)}
        return self.stored(RUNS).replace_rows([runs[number].to_row() for number in sorted(runs)])

    def published(self) -> Run:
        """The run that readers see; before the first, run 0, in which every table is empty."""
        published = [run for run in self.runs() if run.status == Status.published]
        return published[-1] if published else Run(0, "", versions={table.name: 0 for table in PINNED})

    def require_published(self) -> Run:
        if not (run := self.published()).number:
            raise SkilltideError(
                f"Nothing has been published in {self.folder}.",
                "Load postings with `skilltide run FILE`, or name another folder with --warehouse.",
            )
        return run

    def begin(self, operation: str, run_id: str | None) -> Run:
        """A new run that starts from the published tables."""
        base = self.published()
        number = max((run.number for run in self.runs()), default=0) + 1
        run = Run(number, run_id or uuid.uuid4().hex[:8], operation, base=base.number, versions=dict(base.versions))
        carried = ("postings", "reposts", "device", "model", "posting_rules", "skill_rules")
        return replace(run, **{name: getattr(base, name) for name in carried})

    @contextmanager
    def writing(self, wait_seconds: int) -> Iterator[None]:
        """Hold the writer's lock. The operating system frees it when the process dies."""
        from filelock import FileLock, Timeout

        tables = [self.stored(table) for table in (*PUBLIC, *INTERNAL)]
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / ".skilltide-lock")
        try:
            try:
                lock.acquire(timeout=0)
            except Timeout:
                if wait_seconds:
                    log.info("Waiting for the run that is writing to %s", self.folder)
                lock.acquire(timeout=wait_seconds, poll_interval=0.5)
        except Timeout:
            raise SkilltideError(
                f"Another run is writing to {self.folder}.",
                "Try again when it has finished, or queue behind it with the setting lock_wait_seconds.",
            ) from None
        try:
            self._prepare([table for table in tables if not table.exists()])
            yield
        finally:
            shutil.rmtree(self.scratch, ignore_errors=True)
            lock.release()

    def _prepare(self, missing: list[StoredTable]) -> None:
        for table in missing:
            # Maintenance deletes whatever lies in a table's folder and is not in the table.
            if any(path.name != "_delta_log" for path in table.folder.glob("*")):
                raise SkilltideError(
                    f"{table.folder} already holds files that are not a skilltide table.",
                    "Choose an empty folder with --warehouse.",
                )
        # Every reader and writer opens `runs` first. An older release would change the counts and not their sums.
        if (runs := self.stored(RUNS)).exists():
            runs.stamp()
        for table in missing:
            table.create()
