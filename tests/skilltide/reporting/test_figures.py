import json
import re

import pytest
import yaml
from typer.testing import CliRunner

import skilltide
from skilltide import SkilltideError
from skilltide.cli import app
from skilltide.reporting import memory
from skilltide.reporting.public import PAGE
from tests.skilltide import markets
from tests.skilltide.warehouses import publish


def data_of(path):
    return json.loads(re.search('type="application/json">(.*?)</script>', path.read_text(encoding="utf-8"))[1])


def view_of(path, city=None, industry=None):
    return next(view for view in data_of(path)["views"] if (view["city"], view["industry"]) == (city, industry))


@pytest.mark.parametrize(
    "place", [{}, {"city": "深圳"}, {"industry": markets.IT}, {"city": "深圳", "industry": markets.IT}]
)
def test_the_figures_are_those_of_the_analyses(market, market_report, place):
    view, filters = view_of(market_report, **place), place | {"warehouse": market}
    assert view["top"][:20] == skilltide.top(**filters)[["skill", "type", "postings", "small"]].to_numpy().tolist()

    points = dict(view["trend"]["series"])["Java"]
    fixed = skilltide.trend("Java", **filters)["fixed_share"].dropna().tolist()
    assert [point[1] for point in points if point] == pytest.approx(fixed, abs=1e-4)
    assert view["trend"]["periods"] == ["2024-09", None, "2024-12", "2025-01", "2025-02"]

    assert view["tail"]["curve"][-1] == [skilltide.longtail(**filters)["distinct_skills"][0], 1]

    names = [skill[0] for skill in view["network"]["skills"]]
    lifts = {frozenset([names[one], names[other]]): lift for one, other, _, lift, _ in view["network"]["links"]}
    related = skilltide.related("Java", **filters).set_index("skill")
    assert lifts[frozenset(["Java", "Spring"])] == round(related["lift"]["Spring"], 2)

    paid = {row[0]: row[3] for row in view["pay"]["skills"]}
    assert paid["Java"] == skilltide.premium("Java", **filters)["median_pay"][0]


def test_holding_one_place_at_a_time_changes_nothing(market, market_report, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "HELD_POSTINGS", 1)
    assert data_of(skilltide.report(tmp_path / "r.html", warehouse=market)) == data_of(market_report)


def test_coverage_counts_what_is_unknown(market_report):
    postings, coverage = markets.counted(markets.mixed_market(900)), view_of(market_report)["coverage"]
    assert coverage["postings"] == len(postings)
    assert dict(coverage["unknown"])["month"] == sum(posting["month"] is None for posting in postings)


def test_the_heat_map_holds_the_mix_of_sources_fixed(tmp_path):
    # On either board the two cities ask for Java equally often.
    cells = [
        ("北京", "boss", 90, 0.8),
        ("北京", "liepin", 10, 0.2),
        ("深圳", "boss", 10, 0.8),
        ("深圳", "liepin", 90, 0.2),
    ]
    postings = [
        {"city": city, "source": source, "skills": ["Java"] * (number < size * share)}
        for city, source, size, share in cells
        for number in range(size)
    ]
    page = skilltide.report(tmp_path / "r.html", warehouse=publish(tmp_path / "w", postings))
    [(_, cities)] = view_of(page)["heat"]["skills"]
    assert [cell[0] for cell in cities] == [74, 26]
    assert [cell[1] for cell in cities] == pytest.approx([0.5, 0.5], abs=0.04)


def test_the_command_takes_a_language_skills_and_filters(market, tmp_path):
    options = ["--language", "zh", "--skill", "ai_skills", "--city", "深圳市", "--job-type", "实习"]
    result = CliRunner().invoke(app, ["report", "-o", str(tmp_path / "r.html"), "--warehouse", str(market), *options])
    assert (result.exit_code, result.stderr) == (0, f"Wrote {tmp_path / 'r.html'}\n")
    data = data_of(tmp_path / "r.html")
    assert (data["language"], data["filters"]) == ("zh", ["深圳", "internship"])
    assert {view["city"] for view in data["views"]} == {None, "深圳"}
    assert {view["trend"]["series"][0][0] for view in data["views"]} == {"ai_skills"}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [("r.csv", {}, "End its name"), ("r.html", {"language": "fr"}, "language"), ("r.html", {"month": 2001}, "nothing")],
)
def test_a_refused_report_keeps_the_old_file(market, tmp_path, name, options, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(SkilltideError, match=message):
        skilltide.report(tmp_path / name, warehouse=market, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_both_languages_say_everything():
    words = yaml.safe_load((PAGE / "words.yaml").read_text(encoding="utf-8"))
    english, chinese = (
        {key: set(re.findall(r"\{(\w+)\}", text)) for key, text in words[language].items() if isinstance(text, str)}
        for language in ("en", "zh")
    )
    assert english == chinese
