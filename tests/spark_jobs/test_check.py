import pytest

import skilltide
from skilltide import fictional
from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.warehouse import Warehouse


def test_odd_data_warns_and_under_strict_is_not_published(spark, tmp_path):
    rows = [
        {"title": f"岗位{n}", "description": f"第{n}号：欢迎来到我们美丽的家园。", "salary": "看心情"} for n in range(9)
    ]
    warehouse = tmp_path / "warehouse"
    with pytest.raises(SkilltideError, match="A check failed"):
        skilltide.run(fictional.write(rows, tmp_path / "odd.csv"), warehouse=warehouse, strict=True)
    assert not Warehouse(warehouse).published().number
    run = skilltide.step("check", Warehouse(warehouse).runs()[-1].run_id, warehouse=warehouse)
    warnings = {check["name"]: check["detail"] for check in run.checks if check["result"] == "warn"}
    assert warnings.keys() == {"postings with no skill", "fields not understood"}
    assert "salary" in warnings["fields not understood"]


def test_a_source_that_dries_up_is_noticed(year, warehouse):
    for _ in range(2):
        usual = skilltide.run(warehouse=warehouse)
        usual.reads, usual.sources = "files", {"fictional": 500}
        Warehouse(warehouse).save(usual)
    run = skilltide.run(year / "year.csv", warehouse=warehouse)
    assert [c["detail"] for c in run.checks if c["result"] == "warn"] == [
        "fictional gave 0 rows, and usually gives 500"
    ]


def test_status_shows_runs_checks_and_freshness(command, year, tmp_path):
    shown = command("status", "--warehouse", year / "warehouse").stdout
    assert all(word in shown for word in ("published", "annotate", "row accounting", "fictional"))
    command("status", "--warehouse", year / "warehouse", "--prometheus", tmp_path / "skilltide.prom", check=True)
    assert 'skilltide_postings{source="fictional"} 600.0\n' in (tmp_path / "skilltide.prom").read_text()
