"""`airflow dags test` with nothing stood in for: a job board, MongoDB, Spark, the tagger and the tables."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from deltalake import DeltaTable


@pytest.fixture
def airflow(new_airflow, tmp_path, job_board, mongo_uri):
    return new_airflow(
        tmp_path,
        SKILLTIDE_MONGO=mongo_uri,
        SKILLTIDE_SITES=job_board.write_site(tmp_path),
        SKILLTIDE_PROMETHEUS="skilltide.prom",
    )


def rows(airflow, table):
    return DeltaTable(airflow.folder / "warehouse" / table).to_pyarrow_table().to_pylist()


def test_the_nightly_dag_takes_a_job_board_to_tables(airflow, job_board):
    urls = job_board.add(12, description="任职要求：熟练掌握Python，熟悉MySQL数据库。")
    done = airflow.command("dags", "test", "skilltide_nightly")
    assert done.returncode == 0, done.stdout

    assert sorted(posting["url"] for posting in rows(airflow, "postings")) == sorted(urls)
    assert sum(count["postings"] for count in rows(airflow, "skill_counts") if count["skill"] == "Python") == 12
    (run,) = rows(airflow, "runs")
    with closing(sqlite3.connect(airflow.home / "airflow.db")) as database:
        (run_id,) = database.execute("SELECT run_id FROM dag_run").fetchone()
    assert (run["run_id"], run["status"]) == (f"nightly:{run_id}", "published")
    assert 'skilltide_postings{source="fictional"} 12' in (airflow.folder / "skilltide.prom").read_text()


def test_the_backfill_dag_takes_days_of_crawling_to_tables(airflow, job_board, mongo_uri, mongo_database, command):
    urls = job_board.add(4, description="任职要求：熟练掌握Java。")
    crawled = command("crawl", airflow.folder / "site.yaml", "--mongo", mongo_uri)
    assert crawled.returncode == 0, crawled.stderr
    # In Shanghai, a minute before and after the start of 5 March and the end of 6 March.
    for url, moment in zip(urls, [(4, 15, 59), (4, 16, 1), (6, 15, 59), (6, 16, 1)], strict=True):
        change = {"$set": {"crawled_at": datetime(2025, 3, *moment, tzinfo=UTC)}}
        assert mongo_database.postings.update_one({"url": url}, change).modified_count == 1

    days = {"first_day": "2025-03-05", "last_day": "2025-03-06"}
    done = airflow.command("dags", "test", "skilltide_backfill", "--conf", json.dumps(days))
    assert done.returncode == 0, done.stdout

    assert sorted(posting["url"] for posting in rows(airflow, "postings")) == urls[1:3]
    assert sum(count["postings"] for count in rows(airflow, "skill_counts") if count["skill"] == "Java") == 2
