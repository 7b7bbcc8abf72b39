"""The tables depend only on the rows loaded, and a run costs what is new."""

import os
import random
import shutil
from datetime import date, timedelta
from itertools import pairwise

import pytest

import skilltide
from ner.tagging import model_folder
from skilltide import fictional
from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.delta import written
from skilltide_core.warehouse.tables import (
    ANNOTATIONS,
    LONG_TAIL,
    OBSERVATIONS,
    PART,
    POSTING_SKILLS,
    POSTINGS,
    SKILL_COUNTS,
)
from skilltide_core.warehouse.warehouse import Warehouse
from spark_jobs import annotate, deduplicate, frames
from tests.spark_jobs.tables import contents, files, query, texts_tagged


def tangled_rows(chance):
    """Few employers, titles, texts and URLs, so that reposts, edits and anonymous copies run into each other."""
    texts = [row["职位描述"] for row in fictional.postings(8, seed=1)]

    def day():
        return str(date(2025, 1, 1) + timedelta(chance.randrange(200))) if chance.random() < 0.7 else ""

    def advertisement():
        return {
            "company": chance.choice(["甲科技", "乙科技", "某公司", ""]),
            "title": chance.choice(["工程师", "工程师（双休）", "会计"]),
            "city": chance.choice(["北京", "上海", ""]),
        }

    jobs = [{"url": f"https://jobs.example/{number}"} | advertisement() for number in range(260)]
    return [
        chance.choice(jobs)
        | (advertisement() if chance.random() < 0.1 else {})
        | {
            "industry": chance.choice(["互联网", "银行", "", ""]),
            "salary": chance.choice(["10-20K", "8-9K", "", ""]),
            "description": chance.choice([*texts, "", texts[0] + "另有年终奖。"]),
            "posted_on": day(),
            "crawled_at": day(),
        }
        for _ in range(330)
    ]


@pytest.mark.parametrize("seed", range(1, 1 + int(os.environ.get("SPLIT_SEEDS", 1))))
def test_any_split_in_any_order_with_repeats_gives_the_tables_of_one_load(spark, tmp_path, seed, monkeypatch):
    chance = random.Random(seed)
    rows = tangled_rows(chance)
    skilltide.run(fictional.write(rows, tmp_path / "all.csv"), warehouse=tmp_path / "once")
    # As in a large warehouse: several tasks for each step, and several files in a partition.
    monkeypatch.setattr(frames, "_MOST_ROWS", 100)
    monkeypatch.setattr(frames, "_LEAST_ROWS", 5)
    monkeypatch.setattr(deduplicate, "_SMALL_FILE_ROWS", 3)
    monkeypatch.setattr(deduplicate, "bundles", lambda held: [[file] for file in held])
    chance.shuffle(rows)
    cuts = [0, chance.randrange(200, 290), chance.randrange(300, 325), len(rows)]
    for start, end in pairwise(cuts):
        load = rows[start:end] + chance.sample(rows[:end], 10)
        run = skilltide.run(fictional.write(load, tmp_path / f"{start}.csv"), warehouse=tmp_path / "split")
        assert run.already_known >= 10
    assert contents(tmp_path / "split") == contents(tmp_path / "once")


def test_the_same_file_again_is_known_and_changes_no_file(year, warehouse, tmp_path):
    before = files(warehouse, POSTINGS) | files(warehouse, OBSERVATIONS)
    run = skilltide.run(shutil.copy(year / "year.csv", tmp_path / "renamed.csv"), warehouse=warehouse)
    assert (run.rows_read, run.already_known) == (600, 600)
    assert files(warehouse, POSTINGS) | files(warehouse, OBSERVATIONS) == before


def test_a_late_posting_rebuilds_its_own_month_and_can_be_forgotten_or_rolled_back(year, warehouse, tmp_path):
    before, tagged = {table: files(warehouse, table) for table in (POSTINGS, SKILL_COUNTS)}, texts_tagged(warehouse)
    late = [row | {"发布日期": "2025-03-09", "公司名称": "迟到公司"} for row in fictional.postings(1, seed=7)]
    skilltide.run(fictional.write(late + fictional.postings(5), tmp_path / "late.csv"), warehouse=warehouse)
    for table, old in before.items():
        assert {file.part for file in old ^ files(warehouse, table)} == {"2025-03"}
    assert texts_tagged(warehouse) == tagged + 1
    with_late = contents(warehouse)

    (tmp_path / "late.csv").unlink()
    skilltide.forget(tmp_path / "late.csv", warehouse=warehouse)
    assert contents(warehouse) == contents(year / "warehouse")

    skilltide.maintain(warehouse=warehouse)
    assert len(files(warehouse, OBSERVATIONS)) == 1
    assert skilltide.rollback(warehouse=warehouse).operation == "forget"
    assert contents(warehouse) == with_late
    skilltide.maintain(0, warehouse=warehouse)
    assert contents(warehouse) == with_late


def test_a_posting_crawled_again_unchanged_rewrites_one_file_and_no_count(warehouse, tmp_path):
    before = {table: files(warehouse, table) for table in (POSTINGS, POSTING_SKILLS, SKILL_COUNTS, LONG_TAIL)}
    again = [row | {"crawled_at": "2026-02-03"} for row in fictional.postings()[:1]]
    assert skilltide.run(fictional.write(again, tmp_path / "again.csv"), warehouse=warehouse).updated == 1
    assert [len(old - files(warehouse, table)) for table, old in before.items()] == [1, 0, 0, 0]
    assert query(warehouse, "SELECT max(last_seen_on) AS day FROM postings") == [{"day": date(2026, 2, 3)}]


def test_files_that_spark_wrote_itself_are_read_and_changed_like_any_other(spark, year, warehouse, tmp_path):
    """Earlier warehouses have such files."""
    stored, run = Warehouse(warehouse), Warehouse(warehouse).published()
    for table in (OBSERVATIONS, ANNOTATIONS, POSTINGS, POSTING_SKILLS):
        rows = frames.Frames(spark, stored).read(table, stored.files(table, run))
        folder, partition = stored.stored(table).new_folder(), [PART] * table.partitioned
        rows.select(*table.schema.names, *partition).write.partitionBy(partition).parquet(f"file:{folder}")
        version = stored.stored(table).commit(written(folder))
        run.versions |= {table.name: version} if table.name in run.versions else {}
    stored.save(run)
    edited = [row | {"职位描述": "熟悉Excel", "crawled_at": "2026-02-03"} for row in fictional.postings()[::50]]
    night = fictional.write(edited + fictional.postings(20, seed=3), tmp_path / "night.csv")
    skilltide.run(night, warehouse=warehouse)
    skilltide.run(year / "year.csv", night, warehouse=tmp_path / "once")
    assert contents(warehouse) == contents(tmp_path / "once")
    skilltide.forget(night, warehouse=warehouse)
    assert contents(warehouse) == contents(year / "warehouse")


def test_files_with_names_in_gbk_are_loaded_and_forgotten_one_by_one(warehouse, tmp_path):
    paths = [tmp_path / os.fsdecode(f"{city}.csv".encode("gbk")) for city in ("北京", "南京")]
    for seed, path in enumerate(paths, 11):
        fictional.write(fictional.postings(2, seed=seed), path)
    assert skilltide.run(*paths, warehouse=warehouse).postings == 604
    paths[0].unlink()
    assert skilltide.forget(paths[0], warehouse=warehouse).postings == 602


def test_other_options_replace_a_reading_and_a_board_can_be_forgotten(year, warehouse, tmp_path):
    rows = [{"title": "会计", "description": "熟悉Excel", "posted_on": "3天前"}]
    path = fictional.write(rows, tmp_path / "relative.csv")
    skilltide.run(path, source="other", crawled_on="2020-01-10", warehouse=warehouse)
    skilltide.run(path, source="other", crawled_on="2021-01-10", warehouse=warehouse)
    assert query(warehouse, "SELECT month FROM postings WHERE source = 'other'") == [{"month": "2021-01"}]
    assert not query(warehouse, "FROM long_tail WHERE period = '2020-01'")
    skilltide.forget(source="other", warehouse=warehouse)
    assert contents(warehouse) == contents(year / "warehouse")
    with pytest.raises(SkilltideError, match="never loaded"):
        skilltide.forget(tmp_path / "other.csv", warehouse=warehouse)


def test_aliases_and_the_repost_window_reach_all_history_without_tagging(warehouse, tmp_path):
    asked = "SELECT count(DISTINCT posting_id) n FROM posting_skills WHERE skill IN "
    tagged = texts_tagged(warehouse)
    (tmp_path / "skills.csv").write_text("name,type,aliases\n记账软件,tool,用友|金蝶\n", encoding="utf-8")
    employers = "".join(f"虚构{number}号有限公司,虚构集团\n" for number in range(1, 121))
    (tmp_path / "employers.csv").write_text(f"alias,employer\n{employers}", encoding="utf-8")
    aliases = {"skill_aliases": tmp_path / "skills.csv", "employer_aliases": tmp_path / "employers.csv"}
    run = skilltide.run(warehouse=warehouse, repost_days=0, **aliases)
    assert run.reposts < 10
    assert len(query(warehouse, "SELECT DISTINCT company_key FROM postings")) == 1
    assert query(warehouse, asked + "('用友', '金蝶')") == [{"n": 0}]
    assert query(warehouse, asked + "('记账软件')")[0]["n"] > 50
    assert texts_tagged(warehouse) == tagged


def test_a_new_model_tags_all_history_in_rounds_that_outlive_a_failure(year, warehouse, tmp_path, monkeypatch):
    tagged, model = texts_tagged(warehouse), shutil.copytree(model_folder(None), tmp_path / "model")
    monkeypatch.setattr(annotate, "tagger_id", lambda folder, device: "another-cpu")
    monkeypatch.setattr(annotate, "ROUND_TEXTS_PER_CORE", 100)
    monkeypatch.setattr(annotate, "TEXTS_PER_FILE", 100)
    with monkeypatch.context() as failing:
        failing.setattr(annotate.log, "info", lambda message, *values: "texts tagged" in message and 1 / 0)
        with pytest.raises(ZeroDivisionError):
            skilltide.run(warehouse=warehouse, model=model)
    assert tagged < texts_tagged(warehouse) < 2 * tagged
    assert skilltide.run(warehouse=warehouse, model=model).model == "another-cpu"
    assert texts_tagged(warehouse) == 2 * tagged
    assert contents(warehouse) == contents(year / "warehouse")
