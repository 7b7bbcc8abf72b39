import sys
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from crawler import politeness
from skilltide_core.errors import SkilltideError
from tests.servers.job_board import UNTHROTTLED, JobBoard, Reply

ONE_AT_A_TIME = UNTHROTTLED | {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}
BLOCK_PAGE = "<title>提示</title><h1>账号行为异常</h1><div class='description'>请完成安全验证后继续访问</div>"


def redirect(to):
    return Reply(status=302, headers={"Location": to})


def once(reply):
    replies = [reply]
    return lambda _: replies.pop() if replies else None


def gaps(board):
    return [after.time - before.time for before, after in pairwise(board.visits)]


@pytest.fixture
def elsewhere():
    with JobBoard("127.0.0.2" if sys.platform == "linux" else "127.0.0.1") as board:
        board.add(5)
        yield board


def test_by_default_it_is_slow_and_says_who_it_is(job_board, file_store):
    job_board.add(2)
    file_store.crawl(settings=None)
    assert all(visit.headers["User-Agent"].startswith("skilltide/") for visit in job_board.visits)
    assert job_board.visits[-1].time - job_board.visits[0].time > 0.5


def test_robots_rules_and_crawl_delay_are_obeyed(job_board, file_store):
    job_board.add(4)
    job_board.replies["/robots.txt"] = Reply("User-agent: skilltide\nDisallow: /job/2\nCrawl-delay: 0.2\n")
    summary = file_store.crawl()
    assert (summary.stored, summary.skipped) == (3, 1)
    assert "/job/2" not in job_board.fetched()
    assert sum(gaps(job_board)) >= 0.2 * len(gaps(job_board))


@pytest.mark.parametrize(
    ("robots", "cause"),
    [
        (Reply("User-agent: *\nDisallow: /"), "robots.txt does not allow it"),
        (Reply("User-agent: *\nDisallow: /job/"), "robots.txt does not allow it"),
        (Reply(status=503), "robots.txt could not be read: status 503"),
    ],
)
def test_a_site_that_allows_nothing_is_an_error(job_board, file_store, robots, cause):
    job_board.add(2)
    job_board.replies["/robots.txt"] = robots
    with pytest.raises(SkilltideError, match=cause):
        file_store.crawl()
    assert job_board.fetched() == []


@pytest.mark.parametrize(("status", "as_date"), [(429, False), (403, True), (503, False)])
def test_retry_after_holds_back_every_request(job_board, file_store, status, as_date):
    job_board.add(6)
    waited = []

    def busy(_):
        if not waited:
            waited.append(len(job_board.visits) - 1)
            when = formatdate(time.time() + 2.1, usegmt=True) if as_date else "1"
            return Reply(status=status, headers={"Retry-After": when})
        return None

    job_board.replies["/job/5"] = busy
    assert file_store.crawl(settings=ONE_AT_A_TIME).stored == 6
    assert gaps(job_board)[waited[0]] >= 1


def test_a_wait_of_hours_stops_the_crawl(job_board, file_store):
    job_board.add(6)
    job_board.replies["/job/6"] = Reply(status=429, headers={"Retry-After": "7200"})
    with pytest.raises(SkilltideError, match="120 minutes"):
        file_store.crawl(settings=ONE_AT_A_TIME)
    assert job_board.fetched() == ["/job/6"]


@pytest.mark.parametrize(
    ("block", "requests"),
    [
        (Reply(BLOCK_PAGE), 1),
        (Reply(BLOCK_PAGE, 503), 12),
        (Reply('{"status":false,"msg":"\\u60a8\\u64cd\\u4f5c\\u592a\\u9891\\u7e41"}'), 1),
        (Reply("<title>安全验证 - 虚构招聘网</title>" + "<p>正文</p>" * 500), 1),
        (redirect("/passport/login?next=/job"), 1),
        (redirect("/captcha.html"), 1),
        (Reply(status=403), 3),
        (Reply(status=429), politeness.ATTEMPTS),
    ],
)
def test_a_block_stops_the_crawl_and_marks_nothing_as_seen(job_board, mongo_store, monkeypatch, block, requests):
    monkeypatch.setattr(politeness, "BACKOFF", 0.01)
    urls = job_board.add(8)
    job_board.replies = {f"/job/{number}": block for number in range(1, 7)}
    with pytest.raises(SkilltideError, match="has blocked the crawl"):
        mongo_store.crawl(settings=UNTHROTTLED | {"CONCURRENT_REQUESTS": 1})
    assert mongo_store.values("url") == urls[6:]
    assert len(job_board.fetched("/")) <= 2 + 2 + requests + 2
    job_board.replies = {}
    mongo_store.crawl()
    assert mongo_store.values("url") == urls


@pytest.mark.parametrize(
    "block", [Reply('{"status":false,"msg":"您操作太频繁"}'), Reply(status=403), redirect("/login")]
)
@pytest.mark.parametrize("path", ["/jobs", "/jobs?page=2"])
def test_a_blocked_list_is_not_the_end_of_the_list(job_board, file_store, block, path):
    job_board.add(15)
    job_board.replies[path] = block
    with pytest.raises(SkilltideError, match="has blocked the crawl"):
        file_store.crawl()


def test_a_posting_about_captchas_is_no_block(job_board, file_store):
    job_board.add(
        title="安全验证工程师", description="负责滑动验证、人机验证和验证码产品的研发。" + "熟悉风控策略。" * 20
    )
    assert file_store.crawl().stored == 1


def test_it_stays_on_the_sites_hosts(job_board, elsewhere, file_store):
    job_board.add(3)
    job_board.replies = {
        "/jobs": Reply(job_board.list_page(1) + f'<li class="job"><a href="{elsewhere.url}/job/4">x</a></li>'),
        "/job/1": redirect(f"{elsewhere.url}/job/1"),
        "/job/2": Reply(f'<meta http-equiv="refresh" content="0;url={elsewhere.url}/job/2">'),
    }
    summary = file_store.crawl()
    assert (summary.stored, summary.skipped) == (1, 3)
    assert elsewhere.visits == []
    assert file_store.crawl(hosts=[elsewhere.url.removeprefix("http://")]).stored == 3


@pytest.mark.parametrize("path", ["/jobs", "/robots.txt"])
def test_a_site_that_has_moved_says_so(job_board, elsewhere, file_store, path):
    job_board.replies[path] = redirect(elsewhere.url + path)
    with pytest.raises(SkilltideError, match="not under hosts"):
        file_store.crawl()
    assert elsewhere.visits == []


def test_cookies_are_kept_without_fetching_the_public_suffix_list(job_board, file_store):
    assert politeness.scrapy.downloadermiddlewares.cookies._split_domain.suffix_list_urls == ()
    job_board.add(1)
    job_board.replies["/jobs"] = once(Reply(status=302, headers={"Location": "/jobs", "Set-Cookie": "visitor=1"}))
    assert file_store.crawl().stored == 1
    assert job_board.visits[-1].headers["Cookie"] == "visitor=1"
