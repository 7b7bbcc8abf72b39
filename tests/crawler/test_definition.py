import re
from pathlib import Path

import pytest

from crawler.definition import load_site
from skilltide_core.errors import SkilltideError

START = "name: a\nstart_urls: [https://www.jobs.example/list]\n"


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "a.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_site(tmp_path / "a.yaml", **options)

    return load


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file must be a mapping"),
        ("name: [", "not valid YAML: line 1"),
        ("name: 智联".encode("gbk"), "Save it as UTF-8"),
        ("name: a", "start_urls is missing"),
        ("name: a\nstart_url: x", "Did you mean start_urls?"),
        ("name: a\nstart_urls: file:///jobs.html", "not an http"),
        ("name: a\nstart_urls: ['https://jobs.example/{word}']", "{word}, which is not under variables"),
        ("name: a\nstart_urls: ['https://jobs.example/{page}']", "needs list"),
        (START + "posting: {fields: {titel: {css: h1}}}", "Did you mean title?"),
        (START + "posting: {fields: {title: h1}}", "posting.fields.title is not a selector"),
        (START + "posting: {fields: {title: {css: h1, xpath: //h1}}}", "exactly one selector"),
        (START + "posting: {fields: {title: {css: 'h1 >'}}}", "posting.fields.title is not a valid selector"),
        (START + "posting: {fields: {title: {css: 'h1::txt'}}}", "not a valid selector"),
        (START + "posting: {fields: {title: {xpath: '//h1['}}}", "not a valid selector"),
        (START + "posting: {fields: {title: {xpath: 'nosuch()'}}}", "not a valid selector"),
        (START + "posting: {fields: {title: {jmespath: 'a..b'}}}", "not a valid selector"),
        (START + "posting: {fields: {title: {jmespath: 'nosuch(a)'}}}", "not a valid selector"),
        (START + "posting: {fields: {title: {css: h1, regex: '('}}}", "not a valid selector"),
        (START + "list: {next: {css: a}}", "Give it link"),
        (START + "list: {items: {jmespath: jobs}, link: {css: a}}", "cannot search items"),
        (START + "list: {items: {css: li}, link: {xpath: //a/@href}}", "Start it with a dot"),
        (START + "hosts: [https://jobs.example/]", "not a host name"),
        (START + "max_pages: many", "must be a whole number"),
        (START + "encoding: chinese-ish", "is not known"),
        (START + "settings: {DOWNLOAD_DELAYS: 1}", "Did you mean DOWNLOAD_DELAY?"),
        (START + "settings: {DOWNLOAD_DELAY: slow}", "must be a number"),
        (START + "settings: {TELNETCONSOLE_ENABLED: true}", "cannot be changed"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(SkilltideError, match=rf"(?s)^a\.yaml.*{re.escape(message)}"):
        load(text)


def test_an_unknown_site_lists_the_shipped_ones():
    with pytest.raises(SkilltideError, match="51job, greenhouse, lever, liepin, zhaopin"):
        load_site("leipin")


@pytest.mark.parametrize(
    ("url", "owned"),
    [
        ("http://JOBS.example/1", True),
        ("https://api.cdn.example/1", True),
        ("https://blog.jobs.example/", False),
        ("https://jobs.example:8443/", False),
        ("https://notcdn.example/", False),
        ("https://jobs.example@other.example/", False),
        ("ftp://jobs.example/", False),
    ],
)
def test_the_sites_own_hosts(load, url, owned):
    assert load(START + "hosts: [cdn.example]").owns(url) is owned


def test_the_manuals_examples_are_valid(load):
    manual = (Path(__file__).parents[2] / "docs" / "crawling.md").read_text(encoding="utf-8")
    examples = re.findall(r"```yaml\n(.*?)```", manual, re.S)
    assert len([load(example) for example in examples]) >= 3
