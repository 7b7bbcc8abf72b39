"""Nothing is lost and nothing is stored twice, whatever happens to a crawl."""

import asyncio
import os
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import psutil
import pymongo
import pytest

from crawler import engine, tally, writer
from skilltide.crawling import crawl
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.mongo import open_collection
from skilltide_core.postings.record import ReadOptions
from tests.servers.job_board import UNTHROTTLED, Reply
from tests.servers.mongod import Mongod


def test_a_second_night_fetches_only_lists_and_new_postings(job_board, store):
    urls = job_board.add(25)
    assert store.crawl().stored == 25
    urls += job_board.add(3)
    summary = store.crawl()
    assert (summary.stored, summary.known) == (3, 25)
    assert sorted(job_board.fetched()) == ["/job/26", "/job/27", "/job/28"]
    assert len(job_board.fetched("/jobs")) == 3
    assert store.values("url") == sorted(urls)
    assert store.crawl().stored == 0
    assert job_board.fetched() == []


def test_a_document_holds_the_values_as_typed_without_contact_details(job_board, mongo_store, mongo_uri):
    [url] = job_board.add(description="熟悉C++ & SQL。电话13812345678，邮箱hr@jobs.example.com")
    mongo_store.crawl()
    [document] = mongo_store.documents()
    assert all(isinstance(document.pop(name), datetime) for name in ("crawled_at", "stored_at"))
    assert document.pop("_id")
    masked = {"description": "熟悉C++ & SQL。电话***，邮箱***"}
    assert document == job_board.postings[1] | masked | {"url": url, "source": "fictional", "format_version": 1}
    [piece] = open_collection(mongo_uri, ReadOptions()).pieces()
    [row] = next(piece.read()).to_pylist()
    assert (row["reason"], row["title"], row["source"]) == (None, "开发工程师1", "fictional")
    assert row["crawled_at"] is not None
    assert not any(name in row["extra"] for name in ("_id", "stored_at", "format_version"))


def test_pages_that_fail_behind_a_known_list_are_fetched_the_next_night(job_board, store):
    urls = job_board.add(30)
    job_board.replies = {"/job/2": Reply(status=500), "/job/15": Reply("<html></html>"), "/job/3": Reply(status=403)}
    first = store.crawl()
    assert (first.stored, first.failed) == (27, 3)
    assert store.crawl().failed == 3  # The same odd pages do not fail a night with nothing new.
    job_board.replies = {}
    assert store.crawl().stored == 3
    assert store.values("url") == sorted(urls)


def test_a_list_that_fails_is_an_error_and_the_next_night_catches_up(job_board, store):
    urls = job_board.add(30)
    job_board.replies["/jobs?page=2"] = Reply(status=502)
    with pytest.raises(SkilltideError, match=r"(?s)could not be read.*page=2: status 502"):
        store.crawl()
    assert len(store.documents()) == 10
    job_board.replies = {}
    store.crawl()
    assert store.values("url") == sorted(urls)


def test_a_site_that_goes_down_stops_the_crawl(job_board, file_store, monkeypatch):
    monkeypatch.setitem(tally.IN_A_ROW, "failed", 3)
    job_board.add(10)
    job_board.replies = {
        f"/job/{n}": Reply("half", headers={"Content-Length": 99, "Connection": "close"}) for n in range(10)
    }
    with pytest.raises(SkilltideError, match="could not be fetched"):
        file_store.crawl()


def test_a_posting_behind_a_redirect_is_stored_once_and_not_fetched_again(job_board, store):
    urls = job_board.add(2)
    links = "".join(f'<li class="job"><a href="{to}">x</a></li>' for to in ("/go/a", "/go/b", "/job/2"))
    job_board.replies = {
        "/jobs": Reply(links),
        "/go/a": Reply(status=302, headers={"Location": "/job/1"}),
        "/go/b": Reply(status=301, headers={"Location": "/job/2"}),
    }
    assert store.crawl().stored == 2
    store.crawl()
    assert job_board.fetched("/") == ["/robots.txt", "/jobs"]
    assert store.values("url") == urls


@contextmanager
def crawling_process(site, destination):
    # Small batches, so that a small board takes many writes.
    program = (
        "import signal, sys, crawler.writer, skilltide.crawling; crawler.writer.BATCH_POSTINGS = 7;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"  # A background job inherits it as ignored.
        "skilltide.crawling.crawl(sys.argv[1], **{sys.argv[2]: sys.argv[3]})"
    )
    [(kind, where)] = destination.items()
    with subprocess.Popen([sys.executable, "-c", program, site, kind, where], stderr=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def at_visit(board, number, action):
    left = iter(range(number, -(10**9), -1))
    board.on_visit = lambda _: action() and None if next(left) == 0 else None


def test_sigkill_at_random_moments_loses_nothing(job_board, store, tmp_path):
    urls, chance = job_board.add(240), random.Random(4)

    def kill_after_a_write():
        """On a busy machine the other kills may all come before the first write."""
        for _ in range(600):
            with suppress(ValueError, OSError):  # A line that is being written, or no file yet.
                if store.documents():
                    break
            time.sleep(0.05)
        process.kill()

    for is_last in (False, False, True):
        with crawling_process(job_board.write_site(tmp_path), store.destination) as process:
            at_visit(job_board, chance.randrange(30, 70), kill_after_a_write if is_last else process.kill)
            assert process.wait(120) == -signal.SIGKILL
    job_board.on_visit = lambda _: None
    summary = store.crawl()
    assert 0 < summary.known < 240
    assert len(job_board.fetched()) == summary.stored == 240 - summary.known
    assert store.values("url") == sorted(urls)


def test_an_interrupt_stores_what_was_fetched_and_ends(job_board, file_store, tmp_path):
    job_board.add(5)
    job_board.replies["/job/1"] = Reply(status=503, headers={"Retry-After": "600"})
    site = job_board.write_site(tmp_path, settings=job_board.site()["settings"] | {"CONCURRENT_REQUESTS": 1})
    with crawling_process(site, file_store.destination) as process:
        job_board.on_visit = lambda visit: process.send_signal(signal.SIGINT) if "/job/1" in visit.path else None
        assert process.wait(120) != 0
    assert len(file_store.documents()) == 4


def test_mongodb_going_away_stops_the_crawl_and_loses_nothing(job_board, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "BATCH_POSTINGS", 7)
    urls = job_board.add(150)
    with Mongod(tmp_path) as server:
        uri = f"{server.uri}/jobs"

        def kill_after_a_write():
            with pymongo.MongoClient(uri) as client:
                while client.jobs.postings.count_documents({}) <= writer.BATCH_POSTINGS:
                    time.sleep(0.05)
                client.admin.command("fsync")
            server.kill()

        # One at a time, so that the rest of the board waits until the server is gone.
        site = job_board.write_site(tmp_path, settings=UNTHROTTLED | {"CONCURRENT_REQUESTS": 1})
        at_visit(job_board, 60, kill_after_a_write)
        with pytest.raises(SkilltideError, match="cannot be reached"):
            crawl(site, mongo=f"{uri}?serverSelectionTimeoutMS=2000")
        server.start()
        assert 0 < crawl(site, mongo=uri).known < 150
        with pymongo.MongoClient(uri) as client:
            assert sorted(document["url"] for document in client.jobs.postings.find()) == sorted(urls)


def test_a_failed_write_is_never_a_success(job_board, mongo_store, mongo_database, monkeypatch):
    monkeypatch.setattr(engine, "FLUSH_SECONDS", 0.01)
    mongo_database.create_collection("postings", validator={"city": {"$ne": "上海"}})
    urls = job_board.add(6)
    with pytest.raises(SkilltideError, match="MongoDB failed"):
        mongo_store.crawl()
    mongo_database.command("collMod", "postings", validator={})
    mongo_store.crawl()
    assert mongo_store.values("url") == sorted(urls)


def second_crawl_during_first(board, store, second):
    errors = []

    def attempt():
        try:
            second()
        except SkilltideError as error:
            errors.append(str(error))

    board.add(3)
    at_visit(board, 2, attempt)
    assert store.crawl().stored == 3
    return errors


def test_a_second_crawl_of_the_site_is_refused(job_board, store, tmp_path):
    [error] = second_crawl_during_first(job_board, store, lambda: crawl(tmp_path / "site.yaml", **store.destination))
    assert "Another crawl of fictional is running" in error


def test_two_sites_cannot_write_one_file_at_once(job_board, file_store, tmp_path):
    other = job_board.write_site(tmp_path / "other.yaml", name="other")
    [error] = second_crawl_during_first(job_board, file_store, lambda: crawl(other, **file_store.destination))
    assert "Another crawl is writing" in error


def test_crawls_from_two_machines_store_each_posting_once(job_board, mongo_store, mongo_uri, tmp_path):
    urls, site = job_board.add(40), job_board.write_site(tmp_path / "elsewhere.yaml")
    other = threading.Thread(target=crawl, args=[site], kwargs={"mongo": mongo_uri, "state": tmp_path / "state"})
    other.start()
    mongo_store.crawl()
    other.join()
    assert mongo_store.values("url") == sorted(urls)


def test_crawl_works_where_an_event_loop_is_running(job_board, file_store):
    async def notebook_cell():
        return file_store.crawl()

    job_board.add(2)
    assert asyncio.run(notebook_cell()).stored == 2


def test_a_crawl_listens_on_no_port(job_board, file_store, tmp_path):
    job_board.add(2)
    listening = []
    with crawling_process(job_board.write_site(tmp_path), file_store.destination) as process:
        sockets = psutil.Process(process.pid).net_connections
        at_visit(job_board, 2, lambda: listening.append([one for one in sockets() if one.status == "LISTEN"]))
        assert process.wait(120) == 0
    assert listening == [[]]


def state_files(suffix):
    return list(Path(os.environ["XDG_CACHE_HOME"]).rglob(f"*.{suffix}"))


@pytest.mark.parametrize(
    "damage", [lambda _: None, lambda bits: bits[:5000], lambda bits: bits[:999] + bytes(len(bits) - 999)]
)
def test_a_missing_or_damaged_filter_is_rebuilt(job_board, mongo_store, mongo_database, damage):
    job_board.add(12)
    mongo_store.crawl()
    mongo_database.postings.update_many({}, {"$set": {"stored_at": datetime(2020, 1, 1)}})
    [file] = state_files("bloom")
    damaged = damage(file.read_bytes())
    file.unlink() if damaged is None else file.write_bytes(damaged)
    assert mongo_store.crawl().known == 12
    assert job_board.fetched() == []


def test_a_hit_in_the_filter_is_confirmed_against_the_store(job_board, mongo_store, mongo_database):
    urls = job_board.add(12)
    mongo_store.crawl()
    mongo_database.postings.delete_one({"url": urls[4]})
    mongo_store.crawl()
    assert job_board.fetched() == ["/job/5"]
    assert mongo_store.values("url") == sorted(urls)
