import pickle
import socket
import traceback
from datetime import UTC, date, datetime, timedelta

import pymongo
import pytest
from bson import Binary, DatetimeMS, Decimal128, ObjectId, Timestamp

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.mongo import open_collection, reader
from skilltide_core.postings.mongo.layout import time_index
from skilltide_core.postings.record import READ, ReadOptions
from tests.servers.mongod import Mongod

OPTIONS = ReadOptions()
LONG_AGO = datetime(2025, 1, 1, tzinfo=UTC)


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(reader, "PIECE_DOCUMENTS", 3)


@pytest.fixture(params=["indexed", "not indexed"])
def postings(request, mongo_database):
    if request.param == "indexed":
        for field in ("stored_at", "crawled_at"):
            mongo_database.postings.create_index(time_index(field))
    return mongo_database.postings


def posting(title, **more):
    return {"title": str(title), "description": "熟悉Python", "url": f"https://jobs.example/{title}"} | more


def rows(pieces):
    batches = [batch for piece in pieces for batch in pickle.loads(pickle.dumps(piece)).read()]
    assert all(batch.schema == READ for batch in batches)
    return [row for batch in batches for row in batch.to_pylist()]


def titles(collection):
    return sorted(row["title"] for row in rows(collection.pieces()))


def test_ids_of_mixed_types_are_each_read_once(mongo_uri, postings):
    ids = [None, 1, 2.5, Decimal128("7"), "a", "b", {"k": 1}, Binary(b"x" * 16, 4), ObjectId(), True, LONG_AGO]
    postings.insert_many(posting(f"职位{n:02}", _id=key) for n, key in enumerate(ids))
    collection = open_collection(mongo_uri, OPTIONS)
    assert len(collection.pieces()) == 4
    assert titles(collection) == [f"职位{n:02}" for n in range(len(ids))]
    assert [row["row"] for row in rows(collection.pieces())] == list(range(1, len(ids) + 1))


def test_since_takes_what_is_new_or_unstamped(mongo_uri, postings):
    postings.insert_many(posting(f"old{n}", stored_at=LONG_AGO) for n in range(7))
    watermark = open_collection(mongo_uri, OPTIONS).watermark
    stamps = {"late": watermark - timedelta(minutes=2), "text": "2020-01-01", "void": None, "odd": Timestamp(1, 1)}
    postings.insert_many([posting(name, stored_at=stamp) for name, stamp in stamps.items()] + [posting("bare")])
    postings.insert_many(posting(f"new{n}", stored_at=watermark) for n in range(5))
    expected = sorted([*stamps, "bare", *(f"new{n}" for n in range(5))])
    assert titles(open_collection(mongo_uri, OPTIONS).since(watermark)) == expected
    assert len(titles(open_collection(mongo_uri, OPTIONS).since(None))) == 17


def test_a_night_with_nothing_new_has_no_pieces(mongo_uri, mongo_database):
    mongo_database.postings.create_index(time_index("stored_at"))
    mongo_database.postings.insert_many(posting(n, stored_at=LONG_AGO) for n in range(10))
    collection = open_collection(mongo_uri, OPTIONS)
    assert collection.since(collection.watermark).pieces() == []


def test_a_document_written_during_a_read_is_taken_then_or_next_time(mongo_uri, postings):
    postings.insert_many(posting(f"old{n}", _id=n, stored_at=LONG_AGO) for n in range(6))
    first = open_collection(mongo_uri, OPTIONS)
    pieces = first.pieces()
    seen = rows(pieces[:1])
    postings.update_one({"_id": -1}, {"$set": posting("behind"), "$currentDate": {"stored_at": True}}, upsert=True)
    seen += rows(pieces[1:])
    assert len(seen) == 6
    assert titles(open_collection(mongo_uri, OPTIONS).since(first.watermark)) == ["behind"]


def test_days_are_inclusive_and_in_shanghai(mongo_uri, postings):
    times = {
        "before": datetime(2025, 3, 3, 15, 59, 59, tzinfo=UTC),
        "first": datetime(2025, 3, 3, 16, tzinfo=UTC),
        "last": datetime(2025, 3, 5, 15, 59, 59, tzinfo=UTC),
        "after": datetime(2025, 3, 5, 16, tzinfo=UTC),
        "text-in": "2025-03-04 08:00:00",
        "text-out": "2025-04-04 08:00:00",
        "unknown": None,
    }
    postings.insert_many(posting(name, crawled_at=at, stored_at=LONG_AGO) for name, at in times.items())
    days = open_collection(mongo_uri, OPTIONS, start=date(2025, 3, 4), end=date(2025, 3, 5))
    assert days.watermark is None
    assert titles(days.since(datetime.now(UTC))) == ["first", "last", "text-in", "unknown"]
    assert titles(open_collection(mongo_uri, OPTIONS, end=date(2025, 3, 3))) == ["before", "unknown"]


def test_missing_fields_and_wrong_types_are_all_accounted_for(mongo_uri, postings):
    odd = [{}, posting("a", salary={"x": [1]}, city=5), posting("b", posted_on=DatetimeMS(2**60))]
    odd += [posting("c", company=Binary(b"\xff"), id=ObjectId()), {"title": ["x"], "description": Decimal128("1")}]
    postings.insert_many(odd)
    read = rows(open_collection(mongo_uri, OPTIONS).pieces())
    assert len(read) == len(odd)
    assert {"a", "b", "c"} <= {row["title"] for row in read if row["reason"] is None}


def test_other_scrapers_collections_and_views(mongo_uri, mongo_database):
    mongo_database.create_collection("智联.jobs", collation={"locale": "zh"})
    mongo_database["智联.jobs"].insert_many(
        {"_id": f"职{n}", "职位名称": f"工{n}", "职位描述": "会SQL"} for n in range(5)
    )
    mongo_database.create_collection("recent", viewOn="智联.jobs", pipeline=[], collation={"locale": "zh"})
    for name in ("智联.jobs", "recent"):
        assert titles(open_collection(f"{mongo_uri}.{name}", OPTIONS)) == [f"工{n}" for n in range(5)]


def test_identity_follows_the_collection_not_its_uri(mongo_uri, mongo_database):
    mongo_database.postings.insert_one(posting("a"))
    first = open_collection(mongo_uri, OPTIONS).identity()
    assert open_collection(mongo_uri.replace("127.0.0.1", "localhost") + ".postings", OPTIONS).identity() == first
    mongo_database.postings.drop()
    mongo_database.postings.insert_one(posting("a"))
    assert open_collection(mongo_uri, OPTIONS).identity() != first


def test_a_newer_format_is_refused(mongo_uri, postings):
    postings.insert_one(posting("a", format_version=2, stored_at=LONG_AGO))
    with pytest.raises(SkilltideError, match="Upgrade"):
        titles(open_collection(mongo_uri, OPTIONS))


def test_a_missing_database_or_collection_is_named(mongo_uri, mongo_database):
    with pytest.raises(SkilltideError, match="has no database test_"):
        open_collection(mongo_uri, OPTIONS)
    mongo_database.jobs.insert_one(posting("a"))
    with pytest.raises(SkilltideError, match="Collections found: jobs"):
        open_collection(mongo_uri, OPTIONS)


def refusal(uri):
    with pytest.raises(SkilltideError) as caught:
        open_collection(uri, OPTIONS)
    shown = "".join(traceback.format_exception(caught.value))
    assert "hunter" not in shown
    assert "sesame" not in shown
    return str(caught.value)


@pytest.mark.parametrize("password", ["hunter@sesame", "hunter/sesame", "hunter?sesame", "hunter:sesame", "hunter%se"])
def test_an_unescaped_password_is_explained_and_not_shown(mongod, password):
    assert "%40" in refusal(f"mongodb://me:{password}@127.0.0.1:{mongod.port}/jobs")


def test_an_unreachable_server_is_named_without_the_password():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server = f"127.0.0.1:{closed.getsockname()[1]}"
        assert f"{server} cannot be reached" in refusal(f"mongodb://me:hunter@{server}/a?serverSelectionTimeoutMS=100")


def test_a_server_with_passwords(tmp_path):
    with Mongod(tmp_path, "--auth") as server:
        with pymongo.MongoClient(server.uri) as client:
            client.admin.command("createUser", "me", pwd="hunter@2", roles=["root"])
        right = f"mongodb://me:hunter%402@127.0.0.1:{server.port}/jobs?authSource=admin"
        with pymongo.MongoClient(right) as client:
            client.jobs.postings.insert_one(posting("a"))
        collection = open_collection(right, OPTIONS)
        assert "hunter" not in repr((collection, collection.name, collection.pieces(), rows(collection.pieces())))
        assert "refused the user name or password" in refusal(right.replace("hunter", "sesame"))
        assert "does not allow" in refusal(f"{server.uri}/jobs")
