"""A pytest plugin with real servers on loopback: MongoDB and a fictional job board."""

import uuid

import pymongo
import pytest

from tests.servers.job_board import JobBoard
from tests.servers.mongod import Mongod


@pytest.fixture(scope="session")
def mongod(tmp_path_factory):
    """One server for the session. A test that kills or locks a server starts its own `Mongod`."""
    with Mongod(tmp_path_factory.mktemp("mongod")) as server:
        yield server


@pytest.fixture
def mongo_uri(mongod):
    """The URI of a database that nothing has used."""
    name = f"test_{uuid.uuid4().hex}"
    yield f"{mongod.uri}/{name}"
    with pymongo.MongoClient(mongod.uri) as client:
        client.drop_database(name)


@pytest.fixture
def mongo_database(mongo_uri):
    """The database of `mongo_uri`, for a test to fill or look into."""
    with pymongo.MongoClient(mongo_uri, tz_aware=True) as client:
        yield client.get_default_database()


@pytest.fixture
def job_board(tmp_path_factory, monkeypatch):
    """An empty board: `add(30)` publishes postings, and `write_site(tmp_path)` gives the file to crawl it with."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))  # The crawler's state goes here.
    monkeypatch.setenv("no_proxy", "*")
    with JobBoard() as board:
        yield board
