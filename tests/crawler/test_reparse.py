import zlib
from datetime import timedelta

import pytest

from skilltide.crawling import crawl
from skilltide_core.errors import SkilltideError

FIELDS = ("title", "description", "city")


def site(board, from_api, **columns):
    columns = {name: name for name in FIELDS} | columns
    if from_api:
        fields = {name: {"jmespath": column} for name, column in (columns | {"url": "url"}).items()}
        listing = {"items": {"jmespath": "jobs"}, "fields": fields}
        return {"start_urls": [board.url + "/api/jobs?page={page}"], "list": listing, "posting": None}
    fields = {name: {"css": "h1" if column == "title" else f".{column}"} for name, column in columns.items()}
    return {"posting": {"fields": fields}}


@pytest.mark.parametrize("from_api", [False, True])
def test_mended_selectors_are_applied_without_fetching(job_board, mongo_store, mongo_uri, tmp_path, from_api):
    def reparse(**columns):
        file = job_board.write_site(tmp_path, **site(job_board, from_api, **columns))
        return crawl(file, mongo=mongo_uri, reparse=True)

    job_board.encoding = "gbk"
    for count in (12, 2):
        job_board.add(count)
        mongo_store.crawl(**site(job_board, from_api, city="salary", benefits="education"))
    before = {document["_id"]: document for document in mongo_store.documents()}
    job_board.visits.clear()

    with pytest.raises(SkilltideError, match="match none"):
        reparse(description="gone")
    assert reparse().stored == 14
    assert reparse().stored == 0
    assert job_board.visits == []
    assert mongo_store.values("city") == sorted(posting["city"] for posting in job_board.postings.values())
    for document in mongo_store.documents():
        old = before[document["_id"]]
        assert "benefits" not in document
        assert document["crawled_at"] == old["crawled_at"] + timedelta(milliseconds=1)
        assert document["stored_at"] > old["stored_at"]


def test_pages_are_saved_compressed_and_expire(job_board, mongo_store, mongo_database):
    job_board.add(1)
    mongo_store.crawl(keep_pages_days=7)
    [page] = mongo_database.postings.pages.find()
    assert zlib.decompress(page["body"]).decode() == job_board.posting_page(1)
    assert page["expires_at"] - page["crawled_at"] == timedelta(days=7)
    assert mongo_database.postings.pages.index_information()["expires_at_1"]["expireAfterSeconds"] == 0


def test_no_page_is_saved_if_the_site_says_so(job_board, mongo_store, mongo_uri, tmp_path):
    job_board.add(1)
    mongo_store.crawl(keep_pages_days=0)
    with pytest.raises(SkilltideError, match="no saved pages"):
        crawl(tmp_path / "site.yaml", mongo=mongo_uri, reparse=True)
