import json
from contextlib import closing

import pytest

from crawler.file_store import FileStore
from skilltide_core.errors import SkilltideError

POSTINGS = [{"_id": key, "title": "工程师"} for key in "abc"]


def test_a_file_cut_at_any_byte_is_completed(tmp_path):
    file = tmp_path / "postings.jsonl"

    def add_all():
        with closing(FileStore(file, tmp_path / "aliases")) as store:
            store.add(POSTINGS, {}, [])
        return file.read_bytes()

    whole = add_all()
    for length in range(len(whole) + 1):
        file.write_bytes(whole[:length])
        assert sorted(json.loads(line)["_id"] for line in add_all().splitlines()) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", b"title,city\nx,y", "not a UTF-8 JSON Lines"),
        ("a.jsonl", b'[{"title": "x"}]', "not a UTF-8 JSON Lines"),
        ("a.jsonl", b'{"format_version": 2}\n', "Upgrade"),
        ("a.csv", b"title\n", "should end in .jsonl"),
    ],
)
def test_a_file_that_is_not_ours_to_append_to_is_left_alone(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SkilltideError, match=cause):
        FileStore(tmp_path / name, tmp_path / "aliases")
    assert (tmp_path / name).read_bytes() == content
