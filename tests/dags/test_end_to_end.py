"""`airflow dags test` with nothing stood in for: a job board, MongoDB, Spark, the tagger and the tables."""

import json
from datetime import UTC, datetime

import pytest


@pytest.fixture
def airflow(new_airflow, tmp_path, job_board, mongo_uri):
    return new_airflow(
        tmp_path,
        SKILLTIDE_MONGO=mongo_uri,
        SKILLTIDE_SITES=job_board.write_site(tmp_path),
        SKILLTIDE_PROMETHEUS="skilltide.prom",
    )


@pytest.fixture
def column(tmp_path, command):
    """The one column that a query of the published tables gives, sorted."""

    def ask(query):
        done = command("sql", query, "--format", "json", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return sorted(value for line in done.stdout.splitlines() for value in json.loads(line).values())

    return ask


def test_the_nightly_dag_takes_a_job_board_to_tables(airflow, job_board, column):
    job_board.add(12, description="任职要求：熟练掌握Python，熟悉MySQL数据库。")
    done = airflow.command("dags", "test", "skilltide_nightly")
    assert done.returncode == 0, done.stdout

    assert column("SELECT title FROM postings") == sorted(posting["title"] for posting in job_board.postings.values())
    assert column("SELECT sum(postings) FROM skill_counts WHERE skill = 'Python'") == [12]
    assert column("SELECT status FROM runs WHERE run_id LIKE 'nightly:manual%'") == ["published"]
    assert 'skilltide_postings{source="fictional"} 12' in (airflow.folder / "skilltide.prom").read_text()


def test_the_backfill_dag_takes_days_of_crawling_to_tables(
    airflow, job_board, mongo_uri, mongo_database, command, column
):
    job_board.add(4, description="任职要求：熟练掌握Java。")
    crawled = command("crawl", airflow.folder / "site.yaml", "--mongo", mongo_uri)
    assert crawled.returncode == 0, crawled.stderr
    # In Shanghai, a minute before and after the start of 5 March and the end of 6 March.
    for number, moment in enumerate([(4, 15, 59), (4, 16, 1), (6, 15, 59), (6, 16, 1)], 1):
        change = {"$set": {"crawled_at": datetime(2025, 3, *moment, tzinfo=UTC)}}
        assert mongo_database.postings.update_one({"title": f"开发工程师{number}"}, change).modified_count == 1

    days = {"first_day": "2025-03-05", "last_day": "2025-03-06"}
    done = airflow.command("dags", "test", "skilltide_backfill", "--conf", json.dumps(days))
    assert done.returncode == 0, done.stdout

    assert column("SELECT title FROM postings") == ["开发工程师2", "开发工程师3"]
    assert column("SELECT sum(postings) FROM skill_counts WHERE skill = 'Java'") == [2]
