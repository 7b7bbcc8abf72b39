import json
import logging
from urllib.parse import parse_qs

import pytest

from skilltide_core.errors import SkilltideError
from tests.servers.job_board import Reply

LINKS = {"link": {"css": "li.job a"}}
API = {
    "items": {"jmespath": "jobs"},
    "fields": {name: {"jmespath": name} for name in ("url", "title", "description", "city")}
    | {"company": {"constant": "虚构科技"}},
}
TRADITIONAL_AND_RARE = "负责喆、镕、堃项目，熟悉資料庫。"


def api_site(board, path="/api/jobs?page={page}", **changes):
    return {"start_urls": [board.url + path], "list": API | changes, "posting": None}


def api_reply(board, page, **more):
    return Reply(json.dumps({"jobs": [{"url": f"/job/{n}", **board.postings[n]} for n in board.listed(page)], **more}))


def test_whole_postings_in_a_list_need_no_other_fetch(job_board, store):
    urls = job_board.add(25)
    assert store.crawl(**api_site(job_board)).stored == 25
    urls += job_board.add(2)
    summary = store.crawl(**api_site(job_board))
    assert (summary.stored, summary.known) == (2, 25)
    assert job_board.fetched() == []
    assert store.values("url") == sorted(urls)
    assert set(store.values("company")) == {"虚构科技"}


@pytest.mark.parametrize("url", [None, {"constant": "/apply"}])
def test_postings_without_an_address_of_their_own_stay_apart(job_board, file_store, url):
    job_board.add(3)
    site = api_site(job_board, fields=API["fields"] | {"url": url})
    assert file_store.crawl(**site).stored == 3
    assert file_store.crawl(**site).stored == 0


def test_a_field_that_no_posting_fills_is_named(job_board, file_store, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("skilltide"), "propagate", True)
    job_board.add(3)
    file_store.crawl(**api_site(job_board, fields=API["fields"] | {"salary": {"jmespath": "renamed"}}))
    assert "No value was found for: salary\n" in caplog.text


def test_a_json_post_with_offsets(job_board, file_store):
    job_board.add(25)
    job_board.replies["/search"] = lambda visit: api_reply(job_board, json.loads(visit.body)["from"] // 10 + 1)
    body = {"from": "{page}", "query": '{ jobs {id} } "{word}"'}
    site = api_site(job_board, "/search", post_json=body, first_page=0, page_step=10)
    assert file_store.crawl(**site, variables={"word": '数"据'}, headers={"X-Api": 2}).stored == 25
    assert json.loads(job_board.visits[-1].body) == {"from": 30, "query": '{ jobs {id} } "数"据"'}
    assert job_board.visits[-1].headers["X-Api"] == "2"


def test_a_form_post_with_a_cursor(job_board, file_store):
    def search(visit):
        page = int(parse_qs(visit.body.decode()).get("after", ["&1"])[0][1:])
        return api_reply(job_board, page, cursor=f"&{page + 1}" if page < 3 else None)

    job_board.add(25)
    job_board.replies["/search"] = search
    site = api_site(job_board, "/search", post_form={"after": "{next}"}, next={"jmespath": "cursor"})
    assert file_store.crawl(**site).stored == 25
    assert len(job_board.fetched("/search")) == 3


def test_fields_from_the_list_join_those_of_the_page(job_board, file_store):
    job_board.add(2)
    listing = {
        "items": {"xpath": "//li"},
        "link": {"xpath": "./a/@href", "regex": r"/job/(\d+)", "template": "/job/{value}"},
        "fields": {"title": {"css": "a::text"}},
    }
    file_store.crawl(list=listing, posting={"fields": {"duties": [{"css": ".duties"}, {"css": ".description"}]}})
    assert file_store.values("title") == ["开发工程师1", "开发工程师2"]
    assert file_store.values("duties") == [posting["description"] for posting in job_board.postings.values()]


@pytest.mark.parametrize("ending", ["empty", "404", "last page", "first page"])
def test_numbered_pages_end(job_board, file_store, ending):
    def beyond(visit):
        if int(visit.path.partition("page=")[2]) > 3 and ending != "empty":
            return Reply(status=404) if ending == "404" else Reply(job_board.list_page(3 if "last" in ending else 1))
        return None

    job_board.add(25)
    job_board.replies["/jobs"] = beyond
    assert file_store.crawl(start_urls=[job_board.url + "/jobs?page={page}"], list=LINKS).stored == 25
    assert len(job_board.fetched("/jobs")) <= 5


def test_a_gbk_sites_links_are_followed_in_gbk(job_board, file_store):
    job_board.encoding = "gbk"
    job_board.add(11)
    job_board.replies["/jobs?page=1"] = Reply(job_board.list_page(1).replace("page=2", "page=2&city=北京"))
    assert file_store.crawl(start_urls=[job_board.url + "/jobs?page=1"]).stored == 11
    assert "/jobs?page=2&city=%B1%B1%BE%A9" in [visit.path for visit in job_board.visits]


def test_max_pages(job_board, file_store):
    job_board.add(25)
    assert file_store.crawl(max_pages=2).stored == 20


@pytest.mark.parametrize(
    "reply", [Reply("<p>Bad gateway</p>"), Reply('{"jobs": [{"title": "x"'), Reply('{"success": false, "msg": "繁忙"}')]
)
def test_a_broken_reply_is_not_the_end_of_an_api_list(job_board, file_store, reply):
    job_board.add(25)
    job_board.replies["/api/jobs?page=2"] = reply
    with pytest.raises(SkilltideError, match="could not be read"):
        file_store.crawl(**api_site(job_board))


def test_expired_postings_are_no_failure(job_board, file_store):
    job_board.add(5)
    job_board.replies = {
        "/job/1": Reply(status=404),
        "/job/2": Reply(status=410),
        "/job/3": Reply("<h1>抱歉</h1><p>该职位已下线</p>"),
        "/job/4": Reply(status=302, headers={"Location": "/"}),
    }
    summary = file_store.crawl()
    assert (summary.stored, summary.expired, summary.failed) == (1, 4, 0)
    assert file_store.crawl().expired == 4


def test_a_board_with_no_vacancies_is_a_success(job_board, file_store):
    assert file_store.crawl(**api_site(job_board)).stored == 0
    job_board.replies["/jobs"] = Reply("<p>暂无相关职位</p>")
    assert file_store.crawl().stored == 0


@pytest.mark.parametrize("new", [1, 60])
@pytest.mark.parametrize("renamed", ["h1", "description"])
def test_a_redesign_is_an_error_and_stores_nothing(job_board, store, renamed, new):
    urls = job_board.add(3)
    store.crawl()
    urls += job_board.add(new)
    job_board.replies = {
        f"/job/{n}": Reply(job_board.posting_page(n).replace(renamed, "b")) for n in job_board.postings
    }
    for _ in range(2):
        with pytest.raises(SkilltideError, match="do not match"):
            store.crawl()
    assert len(store.documents()) == 3
    job_board.replies = {}
    store.crawl()
    assert store.values("url") == sorted(urls)


@pytest.mark.parametrize(
    "change",
    [{"items": {"jmespath": "data"}}, {"fields": API["fields"] | {"description": {"jmespath": "body"}}}],
)
def test_a_changed_api_is_an_error(job_board, file_store, change):
    job_board.add(3)
    with pytest.raises(SkilltideError, match="match"):
        file_store.crawl(**api_site(job_board, **change))
    assert file_store.documents() == []


def test_a_selector_that_fails_only_on_a_real_page_is_named(job_board, file_store):
    job_board.add(1)
    with pytest.raises(SkilltideError, match=r"contain\(.*is not valid"):
        file_store.crawl(list={"link": {"xpath": "//a[contain(@href, 'job')]"}})


def test_links_that_are_no_addresses_are_passed_over(job_board, file_store):
    job_board.add(1)
    odd = [
        "\ud800",
        "http://a..b/\ud800",
        "http://[x",
        "http://x:y/",
        "//",
        "\0",
        "http://\u2100/",
        "/job/" + "9" * 9000,
    ]
    job_board.replies["/jobs"] = Reply(json.dumps({"links": [*odd, None, 7, {}, "/job/1"]}))
    assert file_store.crawl(list={"link": {"jmespath": "links"}}).stored == 1


def test_a_list_whose_links_are_not_found_is_an_error(job_board, file_store):
    job_board.add(3)
    with pytest.raises(SkilltideError, match="list selectors of fictional match nothing"):
        file_store.crawl(list={"link": {"css": "a.old"}})


@pytest.mark.parametrize("from_api", [False, True])
def test_a_posting_with_no_description_is_kept_among_others(job_board, file_store, from_api):
    job_board.add(description=None)
    job_board.add(10)
    assert file_store.crawl(**(api_site(job_board) if from_api else {})).stored == 11


@pytest.mark.parametrize("declared", ["meta", "header", "nowhere", "wrongly", "json"])
def test_gbk_pages_come_out_right(job_board, file_store, declared):
    job_board.encoding = "gbk"
    job_board.add(description=TRADITIONAL_AND_RARE)
    page, site = job_board.posting_page(1), {}
    bare = page.replace('<meta charset="gbk">', "")
    job_board.replies["/job/1"] = {
        "header": Reply(bare, headers={"Content-Type": "text/html; charset=GB2312"}),
        "nowhere": Reply(bare),
        "wrongly": Reply(bare, headers={"Content-Type": "text/html; charset=ISO-8859-1"}),
    }.get(declared, Reply(page.replace('"gbk"', '"gb2312"')))
    if declared in ("wrongly", "json"):
        site = {"encoding": "gbk"} if declared == "wrongly" else api_site(job_board)
    file_store.crawl(**site)
    assert file_store.values("description") == [TRADITIONAL_AND_RARE]
