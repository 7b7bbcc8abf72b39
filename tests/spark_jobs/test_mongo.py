"""From a job board, through a real MongoDB and Spark, to tables."""

from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest

import skilltide
from skilltide_core.errors import SkilltideError
from spark_jobs.frames import Frames
from tests.spark_jobs.tables import query


def test_crawl_to_tables_with_odd_documents_and_one_written_during_the_read(
    spark, job_board, mongo_uri, mongo_database, tmp_path, monkeypatch
):
    warehouse, site = tmp_path / "warehouse", job_board.write_site(tmp_path)
    job_board.add(24)
    skilltide.crawl(site, mongo=mongo_uri)
    mongo_database.postings.insert_many(
        [
            {"url": "https://jobs.example/1", "description": ["熟悉Kafka", 7], "city": {"name": 3}, "salary": 8000},
            {"url": 12, "title": "只有标题", "posted_on": b"\xff", "crawled_at": datetime(2025, 3, 5, tzinfo=UTC)},
            {"company": "既无标题也无描述", "phone": "13812345678"},
        ]
    )
    hand_out = Frames.each

    def crawl_meanwhile(*arguments):
        """Between planning the read, and the first work that Spark is given."""
        patch.undo()
        job_board.add(1, description="精通Rust。")
        skilltide.crawl(site, mongo=mongo_uri)
        return hand_out(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Frames, "each", crawl_meanwhile)
        first = skilltide.run(mongo_uri, warehouse=warehouse)
    assert first.rejected == 1

    job_board.add(4)
    skilltide.crawl(site, mongo=mongo_uri)
    second = skilltide.run("mongo:", mongo=f"{mongo_uri}?appName=hunter2", warehouse=warehouse)
    assert first.new + second.new == second.postings == 31
    assert len(query(warehouse, "FROM rejects")) == 1
    asked = {r["skill"]: r["n"] for r in query(warehouse, "SELECT skill, count(*) n FROM posting_skills GROUP BY 1")}
    assert [asked[skill] for skill in ("Python", "Docker", "Kafka", "Rust")] == [7, 7, 1, 1]
    stored = "".join(str(pq.ParquetFile(path).read().to_pylist()) for path in warehouse.rglob("*.parquet"))
    assert "hunter2" not in stored
    assert "13812345678" not in stored

    with pytest.raises(SkilltideError, match="other options"):
        skilltide.run(mongo_uri, source="elsewhere", warehouse=warehouse)
