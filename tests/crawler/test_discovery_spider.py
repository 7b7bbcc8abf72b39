import gzip
import json

import pytest

from skilltide.crawling import preview_crawl
from skilltide_core.errors import SkilltideError
from tests.servers.job_board import Reply

BARE = {"list": None, "posting": None}


@pytest.fixture(autouse=True)
def with_json_ld(job_board):
    job_board.json_ld = True


def sitemap(kind, entry, urls):
    entries = "".join(f"<{entry}><loc>\n{url} </loc></{entry}>" for url in urls)
    return f'\n<?xml version="1.0"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'


def declaring(*jobs):
    graph = [{"@type": "JobPosting", "description": "熟悉SQL"} | job for job in jobs]
    return Reply(f'<title>招聘</title><script type="application/ld+json">{json.dumps({"@graph": graph})}</script>')


def test_links_are_followed_and_only_postings_are_remembered(job_board, store):
    urls = job_board.add(25)
    assert store.crawl(**BARE).stored == 25
    urls += job_board.add(1)
    store.crawl(**BARE)
    assert job_board.fetched() == ["/job/26"]
    assert store.values("url") == sorted(urls)
    assert "虚构7号科技有限公司" in store.values("company")


@pytest.mark.parametrize("named_in_robots", [True, False])
def test_a_sitemap_index_with_gzipped_sitemaps(job_board, file_store, named_in_robots):
    urls = job_board.add(4)
    index = "/maps/index.xml" if named_in_robots else "/sitemap.xml"
    parts = [f"{job_board.url}/a.xml.gz", f"{job_board.url}/b.xml", job_board.url + index]
    job_board.replies = {
        "/jobs": Reply("<p>欢迎</p>"),
        "/robots.txt": Reply(f"Sitemap: {job_board.url}{index}" if named_in_robots else ""),
        index: Reply(sitemap("sitemapindex", "sitemap", parts)),
        "/a.xml.gz": Reply(
            gzip.compress(sitemap("urlset", "url", urls[:3]).encode()), headers={"Content-Type": "application/gzip"}
        ),
        "/b.xml": Reply(sitemap("urlset", "url", urls[2:]), headers={"Content-Type": "text/xml"}),
    }
    file_store.crawl(**BARE)
    assert file_store.values("url") == urls


def test_files_logins_and_other_schemes_are_not_visited(job_board, file_store):
    job_board.add(1)
    links = ("/a.pdf", "/login", "mailto:hr@jobs.example", "javascript:;", "http://[bad", "/apply/1", "/gone", "/job/1")
    job_board.replies = {
        "/jobs": Reply("".join(f'<a href="{link}">x</a>' for link in links)),
        "/apply/1": Reply(status=302, headers={"Location": "/login"}),
    }
    assert file_store.crawl(**BARE).stored == 1
    assert set(job_board.fetched("/")) == {"/robots.txt", "/sitemap.xml", "/jobs", "/apply/1", "/gone", "/job/1"}


def test_a_list_that_declares_one_job_is_still_a_list(job_board, file_store):
    urls = job_board.add(2)
    job_board.replies = {"/jobs": Reply('<a href="/team/data">x</a>')}
    for url in urls:
        job_board.replies["/team/data"] = declaring({"title": "摘要", "url": url})
        assert file_store.crawl(**BARE).stored == 1
    assert file_store.values("title") == ["开发工程师1", "开发工程师2"]


def test_a_single_page_that_holds_all_the_jobs(job_board, file_store):
    for titles in (["会计"], ["会计", "出纳"], ["司机"]):
        job_board.replies["/about/hiring"] = declaring(*({"title": title} for title in titles))
        assert file_store.crawl(**BARE, start_urls=[f"{job_board.url}/about/hiring"]).stored == 1
    assert file_store.values("title") == sorted(["会计", "出纳", "司机"])


def test_jobs_that_all_declare_the_same_address_stay_apart(job_board, file_store):
    urls = job_board.add(3)
    job_board.replies = {f"/job/{n}": declaring({"title": f"职位{n}", "url": job_board.url}) for n in (1, 2, 3)}
    file_store.crawl(**BARE)
    assert file_store.values("url") == urls


def test_selectors_can_stand_in_for_schema_org_data(job_board, file_store):
    job_board.json_ld = False
    job_board.add(12)
    with pytest.raises(SkilltideError, match="No posting was found"):
        file_store.crawl(**BARE)
    assert file_store.crawl(list=None).stored == 12


def test_a_block_stops_it(job_board, file_store):
    job_board.add(3)
    job_board.replies["/job/2"] = Reply("<p>访问过于频繁，请稍后再试</p>")
    with pytest.raises(SkilltideError, match="blocked"):
        file_store.crawl(**BARE)


def test_a_contact_form_with_a_captcha_is_no_block(job_board, file_store):
    job_board.add(1)
    job_board.replies["/jobs"] = Reply('<a href="/contact">x</a>')
    job_board.replies["/contact"] = Reply('<a href="/job/1">x</a>' * 8 + "<form>请输入验证码</form>")
    assert file_store.crawl(**BARE).stored == 1


def test_a_dry_run_ends_at_the_first_posting(job_board, tmp_path):
    job_board.add(60)
    [document] = preview_crawl(job_board.write_site(tmp_path, **BARE))
    assert document["title"].startswith("开发工程师")
    assert len(job_board.fetched()) < 30


def test_an_endless_calendar_ends_at_max_pages(job_board, file_store):
    job_board.add(1)
    job_board.replies["/jobs"] = Reply('<a href="/job/1">x</a><a href="/day?n=1">x</a>')
    job_board.replies["/day"] = lambda visit: Reply(f'<a href="{visit.path}1">x</a>')
    assert file_store.crawl(**BARE, max_pages=5).stored == 1
    assert len(job_board.fetched("/day")) == 4
