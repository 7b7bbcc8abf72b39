"""Names are read as the tables were counted, whatever the settings of whoever asks."""

import logging

import pytest

import skilltide
from tests.skilltide.warehouses import publish

POSTINGS = [{"month": "2025-01", "skills": [term, "Java"]} for term in ("CAD", "AutoCAD", "AutoCAD")]


@pytest.fixture
def merging(tmp_path):
    (file := tmp_path / "ours.csv").write_text("name,aliases\nCAD,AutoCAD|制图软件甲\n", encoding="utf-8")
    return file


def test_someone_without_the_alias_file_gets_the_merged_skill(tmp_path, merging):
    warehouse = publish(tmp_path / "warehouse", POSTINGS, merging)
    merging.unlink()
    trend = skilltide.trend("AutoCAD", warehouse=warehouse)
    assert (list(trend.skill), list(trend.postings)) == (["CAD"], [3])
    assert len(skilltide.examples("CAD", warehouse=warehouse)) == 3
    assert all("CAD" in matched for matched in skilltide.match(text="熟悉AutoCAD和Java", warehouse=warehouse).matched)


def test_aliases_that_no_run_has_applied_move_no_count(tmp_path, merging, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("skilltide"), "propagate", True)
    warehouse = publish(tmp_path / "warehouse", POSTINGS)
    trend = skilltide.trend(["AutoCAD", "制图软件甲"], warehouse=warehouse, skill_aliases=merging)
    assert (list(trend.skill), list(trend.postings)) == (["AutoCAD", "CAD"], [2, 1])
    assert "`skilltide run` applies them" in caplog.text
