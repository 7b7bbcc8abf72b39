"""The generated market that the scale figures rest on."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.market import Market, repeated_share


@pytest.fixture(scope="module")
def real(shared_data, tmp_path_factory):
    path = tmp_path_factory.mktemp("market") / "real.parquet"
    pq.write_table(pa.table(next(pq.ParquetFile(shared_data / "postings.parquet").iter_batches(1000))), path)
    return path


def test_a_larger_market_has_distinct_postings_and_repeats_no_more_sentences(real):
    rows = pa.Table.from_batches(Market(real, 4000).backfill())
    assert len(rows["id"].unique()) == 4000
    assert len({time and f"{time:%Y-%m}" for time in rows["posted_at"].to_pylist()} - {None}) == 36
    usual = repeated_share(pq.ParquetFile(real).iter_batches())
    assert repeated_share(rows.to_batches()) == pytest.approx(usual, abs=0.01)
    assert rows == pa.Table.from_batches(Market(real, 4000).backfill())


def test_a_night_crawls_old_postings_again_and_reposts_others(real):
    market = Market(real, 4000)
    old = pa.Table.from_batches(market.backfill())
    recrawled, reposted, new = market.night(0, 200)
    for rows, known_ids, known_texts in ((recrawled, True, True), (reposted, False, True), (new, False, False)):
        assert bool(set(rows["id"].to_pylist()) & set(old["id"].to_pylist())) == known_ids
        assert (len(set(rows["description"].to_pylist()) & set(old["description"].to_pylist())) > 20) == known_texts
