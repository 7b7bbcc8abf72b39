import pytest
from hypothesis import given
from hypothesis import strategies as st

from skilltide_core.postings.identity import canonical_url, url_key


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("HTTP://user:secret@Jobs.Example.com:80/Job/7?utm_source=a&spm=b#top", "https://jobs.example.com/Job/7"),
        ("http://jobs.51job.com/beijing/831.html?s=01&t=0", "https://jobs.51job.com/beijing/831.html"),
        ("https://www.zhipin.com/job_detail/ab.html?lid=1&securityId=2", "https://www.zhipin.com/job_detail/ab.html"),
        ("https://a.com/show?t=2&amp;postId=13&from=list", "https://a.com/show?postId=13&t=2"),
        ("https://a.com/#/job/12?from=x&id=3", "https://a.com/#/job/12?id=3"),
        ("www.a.com/职位/%7e1;jsessionid=9", "https://www.a.com/%E8%81%8C%E4%BD%8D/~1"),
        ("http://127.0.0.1:8000/7?phone=13812345678", "https://127.0.0.1:8000/7"),
        *((typed, None) for typed in ("", "/job/7", "mailto:hr@a.com", "javascript:void(0)", "http://[", "见官网")),
    ],
)
def test_canonical_url(typed, canonical):
    assert canonical_url(typed) == canonical


@given(st.text("aB1/?&=#%2F. 职:@;", max_size=30))
def test_a_canonical_url_stays_as_it_is(rest):
    if url := canonical_url(f"http://a.com/{rest}"):
        assert canonical_url(url) == url


@pytest.mark.parametrize(
    "page",
    [
        "a.com/",
        "a.com/careers/",
        "a.com/job?postId=0",
        "a.com/job/undefined.html",
        "www.lagou.com/gongsi/12.html",
        "sou.zhaopin.com/?jl=530",
        "a.com/zp?keyword=java&page=2",
    ],
)
def test_pages_that_many_jobs_share_identify_none(page):
    assert url_key(canonical_url(page)) is None


@pytest.mark.parametrize(
    "page", ["a.com/jobs?id=7", "a.com/company/3/job/7", "a.com/search?jobId=7&kw=java", "a.com/#/job/7"]
)
def test_pages_of_one_job(page):
    assert url_key(canonical_url(page)) == url_key(canonical_url(f"http://www.{page}")) is not None


def test_ref_is_kept_only_where_it_is_what_names_the_job():
    assert canonical_url("https://a1.com/vacancy.php?ref=J123") == "https://a1.com/vacancy.php?ref=J123"
    assert canonical_url("https://a.com/job/7?ref=list2") == "https://a.com/job/7"
    assert canonical_url("https://a.com/job/cook?ref=home") == "https://a.com/job/cook"
