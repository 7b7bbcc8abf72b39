import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from crawler.page import Page
from crawler.schema_org import job_postings

JOB = {"@type": "JobPosting", "title": "会计"}


def jobs_in(html):
    return job_postings(Page(HtmlResponse("https://jobs.example/1", body=html, encoding="utf-8")))


def declared(text):
    return jobs_in(f'<script type="application/ld+json">{text}</script>')


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([{"@type": "WebSite"}, JOB, JOB]),
        json.dumps({"@graph": [JOB | {"@type": ["Thing", "https://schema.org/JobPosting"]}]}),
        json.dumps({"@type": "WebPage", "mainEntity": JOB}),
        f"//<![CDATA[\n{json.dumps(JOB)};\n//]]>",
        f"<!-- {json.dumps(JOB)} -->",
        '{"@type": "JobPosting", // a comment\n "title": "会计",}',
        "{'@type': 'JobPosting', 'title': '会计'}",
    ],
)
def test_it_is_found_however_it_is_wrapped(text):
    assert declared(text) == [{"title": "会计"}]


@pytest.mark.parametrize(
    "typed",
    [
        '熟悉"Java", "Go"等',
        '会用27" 屏',
        '<a href="x" class="y">链接</a>',
        '我们叫它"中台"',
        '"急聘"会计',
        "一\n二\t三",
        r"C:\dir",
    ],
)
def test_unescaped_text_is_read_whole(typed):
    text = f'{{"@type": "JobPosting", "description": "{typed}",\n "datePosted": "2025-01-02"}}'
    assert declared(text) == [{"description": typed, "posted_on": "2025-01-02"}]


@pytest.mark.parametrize(
    ("currency", "value", "typed"),
    [
        ("CNY", {"minValue": 8000.0, "maxValue": 12000, "unitText": "MONTH"}, "8000-12000元/月"),
        ("CNY", {"value": "200", "unitText": "day"}, "200元/天"),
        ("USD", {"value": 90000, "unitText": "YEAR"}, "USD 90000/年"),
        ("CNY", "15-20k", "15-20k"),
        ("CNY", {"unitText": "MONTH"}, None),
    ],
)
def test_pay_keeps_its_currency_and_period(currency, value, typed):
    [job] = declared(json.dumps(JOB | {"baseSalary": {"currency": currency, "value": value}}))
    assert job.get("salary") == typed


def test_references_lists_and_nested_values():
    company = {"@id": "#us", "@type": "Organization", "name": "虚构科技", "address": {"addressLocality": "杭州"}}
    job = JOB | {
        "hiringOrganization": {"@id": "#us"},
        "jobLocation": [{"address": {"addressRegion": "北京"}}, {"address": "深圳"}],
        "experienceRequirements": {"monthsOfExperience": 36},
        "educationRequirements": {"credentialCategory": "bachelor degree"},
    }
    [found] = declared(json.dumps({"@graph": [company, job]}))
    assert found == {
        "title": "会计",
        "company": "虚构科技",
        "company_location": "杭州",
        "city": "北京,深圳",
        "experience": "3年",
        "education": "bachelor degree",
    }


def test_microdata():
    [job] = jobs_in(
        '<div itemscope itemtype="https://schema.org/JobPosting"><!-- x --><meta itemprop="title" content="会计">'
        '<p itemprop="hiringOrganization" itemscope><meta itemprop="name" content="虚构科技"></p>'
        '<div><div itemprop="description">熟悉<b>SAP</b></div></div></div>'
    )
    assert (job["title"], job["company"]) == ("会计", "虚构科技")
    assert "熟悉<b>SAP</b>" in job["description"]


NAMES = st.sampled_from(
    ["title", "baseSalary", "value", "minValue", "currency", "jobLocation", "address", "@id", "name", "url"]
)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=4),
)


@given(st.dictionaries(NAMES, ANYTHING), st.integers(20, 400))
def test_any_shape_cut_anywhere_gives_only_text(properties, length):
    text = json.dumps({"@type": "JobPosting"} | properties)
    for job in declared(text) + declared(text[:length]):
        assert all(isinstance(value, str) and value for value in job.values())
