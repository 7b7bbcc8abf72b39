"""The tables against a recount in plain Python."""

from collections import Counter, defaultdict
from datetime import date

import pytest

import skilltide
from skilltide import fictional
from skilltide.analyses.snapshot import Snapshot
from skilltide_core.postings.fields.industries import parse_industry
from skilltide_core.postings.fields.places import parse_place
from skilltide_core.warehouse.tables import SKILL_COUNTS, SKILL_SUMS
from skilltide_core.warehouse.warehouse import Warehouse
from tests.spark_jobs.tables import contents, files, query


@pytest.fixture(scope="module")
def originals(year):
    """The input's originals with their skills, found without Spark or the code for reposts."""
    ids = {row["url"]: row["posting_id"] for row in query(year / "warehouse", "SELECT url, posting_id FROM postings")}
    since, found = {}, []
    for row in sorted(fictional.postings(), key=lambda row: (row["发布日期"], ids[row["职位链接"]])):
        day, advertisement = date.fromisoformat(row["发布日期"]), (row["公司名称"], row["职位描述"])
        if advertisement in since and (day - since[advertisement]).days <= 60:
            continue
        since[advertisement] = day
        found.append(
            {
                "posting_id": ids[row["职位链接"]],
                "month": row["发布日期"][:7],
                "city": parse_place(row["工作地点"]).city,
                "industry": parse_industry(row["公司行业"]).section,
                "skills": set(skilltide.extract(row["职位描述"])["skill"]),
            }
        )
    assert 500 < len(found) < 590
    return found


def test_posting_skills_are_what_extract_finds_in_each_original(year, originals):
    rows = query(year / "warehouse", "FROM posting_skills")
    assert sorted((r["posting_id"], r["skill"]) for r in rows) == sorted(
        (posting["posting_id"], skill) for posting in originals for skill in posting["skills"]
    )
    assert len({(r["skill"], r["type"]) for r in rows}) == len({r["skill"] for r in rows})


def test_counts_equal_a_recount(year, originals):
    cells = "month, city, industry"
    postings = query(year / "warehouse", f"SELECT {cells}, sum(postings)::INT n FROM posting_counts GROUP BY ALL")
    skills = query(year / "warehouse", f"SELECT {cells}, skill, sum(postings)::INT n FROM skill_counts GROUP BY ALL")
    assert {(r["month"], r["city"], r["industry"]): r["n"] for r in postings} == Counter(
        (p["month"], p["city"], p["industry"]) for p in originals
    )
    assert {(r["month"], r["city"], r["industry"], r["skill"]): r["n"] for r in skills} == Counter(
        (p["month"], p["city"], p["industry"], skill) for p in originals for skill in p["skills"]
    )


@pytest.mark.parametrize("by", ["month", "city", "industry", "occupation"])
def test_the_sums_that_answer_a_question_equal_the_counts(year, by):
    snapshot = Snapshot(Warehouse(year / "warehouse"))
    summed, counted = (
        snapshot.rows(f"SELECT {by}, source, skill, type, sum(postings) FROM {table} GROUP BY ALL ORDER BY ALL")
        for table in (snapshot.skill_counts([by]), snapshot.table(SKILL_COUNTS))
    )
    assert summed == counted
    assert len(snapshot.rows(f"FROM {snapshot.skill_counts([by])}")) < sum(f.rows for f in snapshot.files(SKILL_COUNTS))


def test_summing_cities_in_several_ranges_gives_the_same_tables(year, tmp_path, monkeypatch):
    monkeypatch.setattr("spark_jobs.counts._ROWS_PER_RANGE", 1)
    skilltide.run(year / "year.csv", warehouse=tmp_path)
    assert len([file for file in files(tmp_path, SKILL_SUMS) if file.part == "city-2025"]) > 3
    assert contents(tmp_path) == contents(year / "warehouse")


def test_long_tail_has_every_level_and_period(year, originals):
    groups = defaultdict(list)
    for p in originals:
        city, industry = p["city"], p["industry"]
        for period in ("all", p["month"]):
            for group in [("all", None, None), ("city", city, None), ("industry", None, industry)]:
                groups[period, *group].append(p["skills"])
            groups[period, "city_industry", city, industry].append(p["skills"])
    rows = query(year / "warehouse", "FROM long_tail")
    assert len(rows) == len(groups)
    for row in rows:
        members = groups[row["period"], row["level"], row["city"], row["industry"]]
        counts = Counter(skill for skills in members for skill in skills)
        assert (row["postings"], row["mentions"], row["distinct_skills"]) == (len(members), counts.total(), len(counts))
        assert row["singleton_share"] == pytest.approx(list(counts.values()).count(1) / len(counts))


def test_views_give_shares_and_location_quotients(year, originals):
    for row in query(year / "warehouse", "FROM skills_by_city WHERE skill = 'Excel'"):
        month = [p for p in originals if p["month"] == row["month"]]
        here = ["Excel" in p["skills"] for p in month if p["city"] == row["city"]]
        everywhere = sum("Excel" in p["skills"] for p in month) / len(month)
        assert (row["postings"], row["total_postings"]) == (sum(here), len(here))
        assert row["location_quotient"] == pytest.approx(sum(here) / len(here) / everywhere)
    assert row


def test_top_answers_from_the_tables_that_spark_built(year, originals):
    here = [posting["skills"] for posting in originals if posting["city"] == "深圳"]
    counts = Counter(skill for skills in here for skill in skills)
    top = skilltide.top(city="深圳市", warehouse=year / "warehouse")
    assert (
        list(top["postings"]) == [counts[skill] for skill in top["skill"]] == sorted(counts.values())[::-1][: len(top)]
    )
    assert set(top["total_postings"]) == {len(here)}
