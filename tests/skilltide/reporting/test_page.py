"""The report in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import skilltide
from tests.skilltide.markets import IT, MANUFACTURING, MONTHS
from tests.skilltide.warehouses import publish

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = "</script><img src=x onerror=alert(1)><!--{b}$data"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def opened(browser):
    """Opens a report. The test fails on any console message, error, dialog, or request for anything else."""
    page, troubles = browser.new_page(offline=True), []
    page.set_default_timeout(120_000)
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda trouble: troubles.append(trouble))
    page.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))

    def open_report(path):
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert troubles == []


def test_filters_search_and_language_change_the_page(opened, market, market_report):
    assert market_report.stat().st_size < 5_000_000
    page, filters = opened(market_report), {}
    for name, value in (("city", ""), ("city", "深圳"), ("industry", IT)):
        page.select_option(f"#{name}", value)
        filters[name] = value or None
        first = skilltide.top(warehouse=market, **filters).iloc[0]
        assert page.text_content("#headline dd") == str(first["total_postings"])
        assert f"{first['share']:.1%}" in page.text_content("#top svg")
    assert page.locator(".chart svg:visible").count() == 7

    page.select_option("#type", "soft")
    assert "Java" not in page.text_content("#top svg")
    for typed in ("pyth", "Cobol"):
        page.fill("#search", typed)
        page.press("#search", "Enter")
    assert "Python" in page.text_content("#chosen")
    assert "Cobol has no trend" in page.inner_text("#missing")

    page.set_viewport_size({"width": 20, "height": 700})
    page.select_option("#type", "tool", force=True)
    page.set_viewport_size({"width": 375, "height": 700})
    page.click("#language")
    assert page.text_content("h1") == "技能需求报告"
    assert "undefined" not in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_markup_in_postings_stays_text_in_every_chart_and_tooltip(opened, tmp_path):
    postings = [
        {"month": month, "city": MARKUP, "source": MARKUP, "title": MARKUP, "salary_min": 9000.0}
        | {"skills": [MARKUP, "Java"] if number < (30 if month > MONTHS[2] else 0) else ["SQL"]}
        for month in MONTHS[:6]
        for number in range(40)
    ]
    warehouse = publish(tmp_path / "w", postings)
    [skill] = set(skilltide.top(warehouse=warehouse)["skill"]) - {"Java", "SQL"}
    assert "<img" in skill
    page = opened(skilltide.report(tmp_path / "r.html", warehouse=warehouse))
    page.select_option("#city", MARKUP)
    assert MARKUP in page.text_content("#coverage table")
    page.locator("#emerging button", has_text=skill).click()
    assert page.locator("#chosen button").all_text_contents() == [f"{skill} ×"]
    for chart in ("top", "pay", "trend", "heat", "network", "tail"):
        tooltips = page.evaluate(
            """id => {
                const chart = echarts.getInstanceByDom(document.querySelector(`#${id} .chart`));
                return chart.getOption().series.flatMap((_, seriesIndex) => [0, 1, 2].map((dataIndex) => {
                    chart.dispatchAction({ type: "showTip", seriesIndex, dataIndex });
                    return document.querySelector(`#${id} .tooltip`)?.textContent ?? "";
                }));
            }""",
            chart,
        )
        assert skill in "".join(tooltips), chart
    expect(page.locator("img")).to_have_count(0)


def test_a_tiny_undated_warehouse_is_flagged_and_says_what_it_lacks(opened, tmp_path):
    postings = [{"skills": ["Java"], "industry": IT}, {"industry": MANUFACTURING}]
    page = opened(skilltide.report(tmp_path / "r.html", warehouse=publish(tmp_path / "w", postings)))
    assert page.is_visible("#thin")
    assert "50.0% †" in page.text_content("#top svg")
    assert "no trend" in page.text_content("#trend .note")
    page.select_option("#industry", MANUFACTURING)
    assert "No skill was found" in page.text_content("#top .note")
    assert not {"NaN", "undefined", "null"} & set(page.inner_text("body").split())
