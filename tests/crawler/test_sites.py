"""The shipped definitions, on recorded pages that a server on loopback replays."""

import json
from datetime import date

import pytest
import yaml

from crawler.definition import SHIPPED, load_site
from skilltide.crawling import crawl
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.documents import read_documents
from skilltide_core.postings.record import ReadOptions
from tests.servers.job_board import UNTHROTTLED, Reply


@pytest.fixture
def recorded(shared_data):
    return lambda name: (shared_data / "pages" / name).read_text(encoding="utf-8")


@pytest.fixture
def replay(job_board, file_store, tmp_path):
    def run(name, replies):
        job_board.replies = {path: Reply(body) for path, body in replies.items()}
        definition = yaml.safe_load((SHIPPED / f"{name}.yaml").read_bytes())
        # With these start URLs and no hosts, the loopback server is all that the crawl may visit.
        local = {"start_urls": [f"{job_board.url}/list"], "hosts": [], "settings": UNTHROTTLED}
        (tmp_path / "site.yaml").write_text(json.dumps(definition | local))
        variables = {"company": "acme"} if "company" in definition["variables"] else {}
        crawl(tmp_path / "site.yaml", variables=variables, **file_store.destination)
        return sorted(file_store.documents(), key=lambda document: document["url"])

    return run


def picked(document, *names):
    return [document.get(name) for name in names]


def posted_on(document):
    return read_documents([document], "file", [1], ReadOptions()).to_pylist()[0]["posted_on"]


def test_each_is_valid_and_usable_by_name():
    assert {file.stem for file in SHIPPED.iterdir()} == {"zhaopin", "51job", "liepin", "greenhouse", "lever"}
    assert (
        load_site("51job", {"keyword": "C++ 开发"})
        .start_urls[0]
        .endswith(",C%2B%2B%20%E5%BC%80%E5%8F%91,2,{page}.html")
    )
    assert load_site("zhaopin").owns("http://jobs.zhaopin.com/CC1.htm")
    assert load_site("liepin").name == "liepin"
    for name in ("greenhouse", "lever"):
        assert "/acme" in load_site(name, {"company": "acme"}).start_urls[0]
        with pytest.raises(SkilltideError, match="--set company=VALUE"):
            load_site(name)


def test_zhaopin(replay, recorded):
    state = "<script>__INITIAL_STATE__={}</script>"
    listing = state.format('{"positionList": [{"positionURL": "/CC1.htm", "x": undefined}]}')
    [job] = replay("zhaopin", {"/list": listing, "/CC1.htm": state.format(recorded("zhaopin_detail_state.json"))})
    assert picked(job, "city", "salary", "education", "headcount", "job_type") == [
        "北京",
        "3千-6千",
        "大专",
        "1",
        "全职",
    ]
    assert job["url"].startswith("http://jobs.zhaopin.com/CC")
    assert job["description"].count("\n") == 8
    assert job["benefits"].count(",") == 3
    assert all(picked(job, "title", "category", "experience", "company", "industry"))
    assert posted_on(job) == date(2022, 7, 12)


@pytest.mark.parametrize("wrapper", ["{}", "<script>window.__SEARCH_RESULT__ = {}</script>"])
def test_51job(replay, recorded, wrapper):
    [job] = replay("51job", {"/list": wrapper.format(recorded("51job_list.json"))})
    assert picked(job, "salary", "education", "experience") == ["8千-1.5万", "大专", "3-4年经验"]
    assert job["url"].endswith(f"/{job['id']}.html")
    assert all(picked(job, "title", "company", "city", "benefits"))
    assert posted_on(job) == date(2022, 8, 31)


LIEPIN_LIST = '<a href="/job/1976712787.shtml?d_sfrom=x">a</a><a href="/job/1982929497.shtml">b</a><a href="/c/1">c</a>'


def test_liepin_with_invalid_json_ld(replay, recorded):
    pages = {
        "/list": LIEPIN_LIST,
        "/job/1976712787.shtml": recorded("liepin_jsonld_raw_newlines.html"),
        "/job/1982929497.shtml": recorded("liepin_jsonld_unescaped_quotes.html"),
    }
    newlines, quotes = replay("liepin", pages)
    assert newlines["url"] == "https://www.liepin.com/job/1976712787.shtml"
    assert newlines["description"].count("\n") == 8
    typed = pages["/job/1982929497.shtml"].partition('"description": "')[2].partition('",\n')[0]
    assert typed.count('"') == quotes["description"].count('"') == 2
    assert quotes["description"].endswith(typed[-150:])
    assert picked(quotes, "education", "experience", "salary") == ["本科", "3-5年", None]
    assert all(picked(quotes, "title", "company", "city", "industry", "job_type"))
    assert posted_on(quotes) == date(2026, 5, 27)


@pytest.mark.parametrize("path", ["/list", "/job/1976712787.shtml"])
def test_liepins_block_page(replay, recorded, path):
    with pytest.raises(SkilltideError, match="has blocked the crawl"):
        replay("liepin", {"/list": LIEPIN_LIST} | {path: recorded("liepin_blocked.html")})


def test_greenhouse(replay, recorded):
    listed = [*json.loads(recorded("greenhouse_list.json"))["jobs"], json.loads(recorded("greenhouse_job.json"))]
    jobs = replay("greenhouse", {"/list": json.dumps({"jobs": listed})})
    assert [job["company"] for job in jobs] == ["acme"] * 4 + ["Stripe"]
    assert jobs[-1]["url"].endswith(f"gh_jid={jobs[-1]['id']}")
    assert all(picked(jobs[-1], "title", "city", "category"))
    assert not any(mark in jobs[-1]["description"] for mark in ("<p>", "&lt;", "&amp;"))
    assert posted_on(jobs[-1]) == date(2026, 6, 26)


def test_lever(replay, recorded):
    jobs = replay("lever", {"/list": recorded("lever_list.json")})
    assert len(jobs) == 4
    assert all(all(picked(job, "title", "description", "city", "category", "job_type", "company")) for job in jobs)
    assert posted_on(jobs[0]) == date(2026, 5, 13)
