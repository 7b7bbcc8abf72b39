"""Warehouses of earlier formats."""

import shutil

import pandas as pd
from deltalake import DeltaTable

import skilltide
from skilltide_core.warehouse.tables import RUNS, SKILL_ALIASES, SKILL_SUMS
from skilltide_core.warehouse.warehouse import Warehouse
from tests.spark_jobs.tables import contents, texts_tagged

STAMP = "skilltide.formatVersion"


def as_format_1(folder):
    """Format 1 differs only in having no `skill_sums` and no `skill_aliases`."""
    stored = Warehouse(folder)
    runs = stored.runs()
    for run in runs:
        for versions in (run.versions, *run.handed.values()):
            del versions[SKILL_SUMS.name], versions[SKILL_ALIASES.name]
    stored.save(*runs)
    for table in (SKILL_SUMS, SKILL_ALIASES):
        shutil.rmtree(stored.stored(table).folder)
    for log in stored.folder.glob("*/_delta_log"):
        DeltaTable(log.parent).alter.set_table_properties({STAMP: "1"}, raise_if_not_exists=False)


def answers(folder):
    asked = (skilltide.top(warehouse=folder), skilltide.trend("Excel", warehouse=folder))
    return pd.concat([*asked, skilltide.compare("北京", "深圳", warehouse=folder)])


def test_format_1_answers_as_it_is_and_the_next_run_adds_its_sums(year, warehouse):
    expected, tagged = answers(warehouse), texts_tagged(warehouse)
    as_format_1(warehouse)
    assert answers(warehouse).equals(expected)
    skilltide.maintain(warehouse=warehouse)
    assert answers(warehouse).equals(expected)
    assert DeltaTable(warehouse / RUNS.name).metadata().configuration[STAMP] == "2"

    skilltide.run(warehouse=warehouse)
    assert contents(warehouse) == contents(year / "warehouse")
    assert texts_tagged(warehouse) == tagged
    skilltide.rollback(warehouse=warehouse)
    assert answers(warehouse).equals(expected)
