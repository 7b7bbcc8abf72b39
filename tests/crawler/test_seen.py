from contextlib import closing
from datetime import UTC, datetime

import pytest

from crawler import seen
from crawler.seen import FilteredStore, load_filter
from crawler.state import write_state
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.mongo.store import MongoStore


def test_the_filter_grows_and_is_saved_whole(mongo_uri, tmp_path, monkeypatch):
    monkeypatch.setattr(seen, "empty_filter", lambda: seen.ScalableBloomFilter(100, mode=2))
    keys = {f"jobs.example/{n}" for n in range(1500)}
    with closing(MongoStore(mongo_uri)) as mongo:
        store = FilteredStore(mongo, tmp_path / "bloom")
        assert store.add([{"_id": key} for key in keys], {}, []) == 1500
        store.save()
        assert store.known(keys | {f"jobs.example/new{n}" for n in range(1500)}) == keys
        bloom, _ = load_filter(tmp_path / "bloom", mongo.identity)
    assert len(bloom.filters) > 1
    assert all(key in bloom for key in keys)
    assert [file.name for file in tmp_path.iterdir()] == ["bloom"]


def test_a_key_enters_the_filter_only_once_it_is_acknowledged(mongo_uri, mongo_database, tmp_path):
    mongo_database.create_collection("postings", validator={"title": {"$exists": True}})
    with closing(MongoStore(mongo_uri)) as mongo:
        store = FilteredStore(mongo, tmp_path / "bloom")
        with pytest.raises(SkilltideError):
            store.add([{"_id": "refused"}], {}, [])
        store.save()
        assert "refused" not in load_filter(tmp_path / "bloom", mongo.identity)[0]


def test_a_filter_saved_for_another_store_is_rebuilt(mongo_uri, mongo_database, tmp_path):
    mongo_database.other.insert_one({"_id": "old", "stored_at": datetime(2020, 1, 1, tzinfo=UTC)})
    with closing(MongoStore(mongo_uri)) as first, closing(MongoStore(f"{mongo_uri}.other")) as second:
        store = FilteredStore(first, tmp_path / "bloom")
        store.add([{"_id": "first"}], {}, [])
        store.save()
        assert FilteredStore(second, tmp_path / "bloom").known(["old", "first"]) == {"old"}


def test_state_of_a_newer_format_is_refused(tmp_path):
    write_state(tmp_path / "bloom", {"format_version": 2})
    with pytest.raises(SkilltideError, match="Upgrade"):
        load_filter(tmp_path / "bloom", "any")
