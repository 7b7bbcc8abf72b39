import pytest
from deltalake import DeltaTable

from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse import history
from skilltide_core.warehouse.reading import connect
from skilltide_core.warehouse.runs import Status, now
from skilltide_core.warehouse.tables import INPUTS, PUBLIC, RUNS, VIEWS
from skilltide_core.warehouse.warehouse import Warehouse


@pytest.fixture
def warehouse(tmp_path):
    warehouse = Warehouse(tmp_path / "仓库 [1]*")
    with warehouse.writing(0):
        yield warehouse


def write(warehouse, name, status=Status.published, operation="load"):
    run = warehouse.begin(operation, name)
    run.versions["inputs"] = warehouse.stored(INPUTS).replace_rows([{"name": name}])
    run.status, run.finished_at = status, now()
    warehouse.save(run)


def seen(warehouse):
    return [name for (name,) in connect(warehouse, warehouse.published()).sql("SELECT name FROM inputs").fetchall()]


def test_every_table_and_view_has_its_documented_columns_when_empty(warehouse):
    tables = connect(warehouse, warehouse.published())
    for table in (*PUBLIC, *VIEWS):
        rows = tables.sql(f"FROM {table.name}")
        assert (rows.columns, rows.fetchall()) == ([field.name for field in table.columns], [])


def test_readers_see_only_the_published_run(warehouse):
    write(warehouse, "good")
    write(warehouse, "bad", Status.failed)
    assert seen(warehouse) == ["good"]


def test_rollback_walks_back_past_maintenance(warehouse):
    write(warehouse, "first")
    write(warehouse, "second")
    write(warehouse, "tidied", operation="maintain")
    assert history.roll_back(warehouse).run_id == "second"
    assert seen(warehouse) == [row["name"] for row in warehouse.stored(INPUTS).rows()] == ["first"]
    history.roll_back(warehouse)
    with pytest.raises(SkilltideError, match="Nothing has been published"):
        history.roll_back(warehouse)


def test_vacuum_keeps_recent_runs_and_always_the_published_one(warehouse):
    for name in ("first", "second"):
        write(warehouse, name)
    write(warehouse, "bad", Status.failed)
    (killed := warehouse.stored(INPUTS).new_folder() / "_temporary").mkdir(parents=True)
    (killed / "half.parquet").write_text("PAR1")
    history.vacuum(warehouse, keep_days=7)
    assert not killed.parent.exists()
    assert len(list(warehouse.stored(INPUTS).folder.glob("*/rows.parquet"))) == 3
    history.vacuum(warehouse, keep_days=0)
    assert len(list(warehouse.stored(INPUTS).folder.glob("*/rows.parquet"))) == 2
    assert seen(warehouse) == ["second"]
    with pytest.raises(SkilltideError, match="maintenance has deleted"):
        history.roll_back(warehouse)


def test_a_second_writer_is_refused(warehouse):
    with pytest.raises(SkilltideError, match="Another run is writing"), Warehouse(warehouse.folder).writing(0):
        pass


def test_a_newer_format_is_refused(warehouse):
    table = DeltaTable(warehouse.stored(RUNS).folder)
    table.alter.set_table_properties({"skilltide.formatVersion": "99"}, raise_if_not_exists=False)
    with pytest.raises(SkilltideError, match="Upgrade skilltide"):
        warehouse.published()


def test_a_folder_of_the_users_own_files_is_not_taken_for_a_table(tmp_path):
    (tmp_path / "postings").mkdir()
    (tmp_path / "postings" / "2024.csv").write_text("mine")
    with pytest.raises(SkilltideError, match="not a skilltide table"), Warehouse(tmp_path).writing(0):
        pass
    assert not (tmp_path / "runs").exists()
