import json

import pytest

from skilltide.crawling import crawl


class Store:
    """A place to crawl the board into, and a way to see what is there."""

    def __init__(self, board, folder, database, **destination):
        self._board, self._folder, self._database, self.destination = board, folder, database, destination

    def crawl(self, **changes):
        self._board.visits.clear()
        return crawl(self._board.write_site(self._folder, **changes), **self.destination)

    def documents(self):
        if "mongo" in self.destination:
            return list(self._database.postings.find())
        file = self.destination["output"]
        return list(map(json.loads, file.read_bytes().splitlines())) if file.exists() else []

    def values(self, field):
        return sorted(document[field] for document in self.documents())


@pytest.fixture
def mongo_store(job_board, tmp_path, mongo_uri, mongo_database):
    return Store(job_board, tmp_path, mongo_database, mongo=mongo_uri)


@pytest.fixture
def file_store(job_board, tmp_path):
    return Store(job_board, tmp_path, None, output=tmp_path / "postings.jsonl")


@pytest.fixture(params=["mongo_store", "file_store"])
def store(request):
    return request.getfixturevalue(request.param)
