import os
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from skilltide_chunks import cut

EMPTY = dict.fromkeys(("first_day", "last_day", "folder", "crawled_on", "source", "encoding", "map"))


def chunks(**parameters):
    return cut(EMPTY | {"chunk_days": 30, "chunk_megabytes": 500} | parameters, 1024)


@given(st.dates(max_value=date(9990, 1, 1)), st.integers(0, 400), st.integers(1, 10**12) | st.integers(1, 40))
def test_each_day_is_in_exactly_one_chunk(first, span, size):
    days = []
    for chunk in chunks(first_day=str(first), last_day=str(first + timedelta(span)), chunk_days=size):
        start, end = (date.fromisoformat(chunk["options"][edge]).toordinal() for edge in ("from", "to"))
        assert 0 <= end - start < size
        days += range(start, end + 1)
    assert days == list(range(first.toordinal(), first.toordinal() + span + 1))


def test_a_folder_gives_the_files_that_the_command_would_read(tmp_path):
    data = [tmp_path / name for name in ("2024/a\n.CSV", "part-00000", os.fsdecode("招聘.csv".encode("gbk")))]
    for file in [*data, *(tmp_path / name for name in ("README.txt", "~$jobs.xlsx", "__MACOSX/a.csv"))]:
        file.parent.mkdir(exist_ok=True)
        file.touch()
    (chunk,) = chunks(folder=str(tmp_path))
    assert chunk["inputs"] == list(map(str, data))


def test_a_folder_without_data_is_refused(tmp_path):
    with pytest.raises(RuntimeError, match="holds no data files"):
        chunks(folder=str(tmp_path))


def test_files_are_grouped_by_size_and_a_large_one_stands_alone(tmp_path):
    for name, size in {"a": 400, "b": 600, "c": 5000, "d": 1, "e": 1}.items():
        (tmp_path / f"{name}.csv").write_text("x" * size)
    found = chunks(folder=str(tmp_path), chunk_megabytes=0.001, crawled_on="2024-05-01", map=["title=岗位"])
    assert [chunk["label"] for chunk in found] == ["a.csv and 1 more", "c.csv", "d.csv and 1 more"]
    assert all(chunk["options"] == {"crawled-on": "2024-05-01", "map": ["title=岗位"]} for chunk in found)


def test_many_small_files_do_not_make_one_endless_command_line(tmp_path):
    for number in range(450):
        (tmp_path / f"{number}.json").touch()
    assert [len(chunk["inputs"]) for chunk in chunks(folder=str(tmp_path))] == [200, 200, 50]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({}, "Give either"),
        ({"first_day": "2024-01-01"}, "Give either"),
        ({"first_day": "2024-01-01", "last_day": "2024-01-02", "folder": "."}, "Give either"),
        ({"first_day": "2024-01-02", "last_day": "2024-01-01"}, "is after last_day"),
        ({"first_day": "2024-01-01", "last_day": "2024-01-02", "source": "liepin"}, "Only a folder takes"),
        ({"first_day": "0001-01-01", "last_day": "9999-12-31", "chunk_days": 1}, "Raise chunk_days"),
        ({"folder": "absent"}, "There is no folder"),
        ({"folder": "mongodb://user:secret@127.0.0.1/jobs"}, "set SKILLTIDE_MONGO"),
    ],
)
def test_parameters_that_cannot_be_meant_are_refused(parameters, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=cause) as refusal:
        chunks(**parameters)
    assert "secret" not in str(refusal.value)
