import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import given
from hypothesis import strategies as st

from spark_jobs import files
from spark_jobs.files import DROPPED, ROW, Outlet, edited, packed, read_rows, sorted_by, split


def test_rows_are_found_across_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_GROUP_BYTES", 100)
    rows = pa.table({"number": range(100)})
    (file,) = Outlet(tmp_path).write(rows, "2025-01")
    assert (file.part, file.rows, pq.read_metadata(file.path).num_row_groups > 5) == ("2025-01", 100, True)
    for wanted in ([0, 0, 11, 12, 13, 99], list(range(100))):
        assert pa.concat_tables(read_rows(file, rows.schema, pa.chunked_array([wanted])))[0].to_pylist() == wanted


@given(st.dictionaries(st.integers(0, 9), st.tuples(st.booleans(), st.none() | st.just("new"))))
def test_edits_drop_or_change_only_their_own_rows(changes):
    rows = pa.table({"number": range(10), "word": ["old"] * 10})
    listed = [{ROW: row, DROPPED: dropped, "word": word} for row, (dropped, word) in changes.items()]
    edits = pa.Table.from_pylist([*listed, {}], pa.schema({ROW: pa.int64(), DROPPED: pa.bool_(), "word": pa.string()}))
    expected = dict.fromkeys(range(10), (False, "old")) | changes
    assert edited(rows, edits).sort_by("number").to_pylist() == [
        {"number": number, "word": word} for number, (dropped, word) in expected.items() if not dropped
    ]


@given(st.lists(st.integers(0, 5), min_size=1))
def test_splitting_keeps_each_value_s_rows_in_order(keys):
    found = split(pa.table({"key": keys, "number": range(len(keys))}), "key")
    assert {key: rows["number"].to_pylist() for key, rows in found} == {
        key: [number for number, own in enumerate(keys) if own == key] for key in keys
    }


@given(st.lists(st.integers(0, 15)))
def test_packing_loses_nothing_and_keeps_to_the_limit(sizes):
    lists = list(packed(sizes, int, 10))
    assert [size for held in lists for size in held] == sizes
    assert all(sum(held) <= 10 or len(held) == 1 for held in lists)


def test_rows_are_sorted_by_a_text_with_nulls_last():
    rows = pa.table({"city": ["深圳", None, "上海", "深圳", "Aba"], "number": range(5)})
    assert sorted_by(rows, "city")["city"] == rows.sort_by("city")["city"]
    assert sorted_by(rows, "city").sort_by("number") == rows
