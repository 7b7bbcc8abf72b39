import math
import random

import pandas as pd
import pytest
import statsmodels.formula.api as smf

from skilltide.analyses import public
from tests.skilltide.warehouses import publish


@pytest.fixture(scope="module")
def paid():
    """Python adds 0.1 to log pay. Excel adds nothing but is a big city's skill; Rust is a generous employer's."""
    draw = random.Random(1)
    generosity = [draw.gauss(0, 0.2) for _ in range(150)]
    postings = []
    for _ in range(4000):
        company, years = draw.randrange(150), draw.choice([0.0, 3.0, 5.0, None])
        city, degree = draw.choice(["北京", "成都", None]), draw.choice(["bachelor", "master", None])
        chances = {"Python": 0.2 + 0.3 * (degree == "master"), "Excel": 0.1 + 0.5 * (city == "北京")}
        chances["Rust"] = 0.1 + 0.5 * (generosity[company] > 0)
        skills = [skill for skill, chance in chances.items() if draw.random() < chance]
        pay = 9 + 0.1 * ("Python" in skills) + 0.4 * (city == "北京") + 0.3 * (degree == "master") + 0.08 * (years or 0)
        pay = math.exp(pay + generosity[company] + draw.gauss(0, 0.2))
        postings.append(
            {"company": f"c{company}", "city": city, "education": degree, "experience_years": years, "skills": skills}
            | {"month": draw.choice(["2023-05", "2024-05", None]), "salary_min": pay * 0.8, "salary_max": pay * 1.2}
        )
    return postings


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory, paid):
    return publish(tmp_path_factory.mktemp("paid"), [*paid, {"skills": ["Python", "Go"]}])


def test_a_planted_premium_is_recovered_and_a_confounded_one_is_not_invented(warehouse):
    python, excel = public.premium(["python", "excel"], warehouse=warehouse).itertuples()
    assert 0 < python.premium_low < math.expm1(0.1) < python.premium_high < python.raw_premium
    assert excel.premium_low < 0 < excel.premium_high < excel.raw_premium
    assert (python.total_postings, python.total_employers, python.small) == (4000, 150, False)


def test_a_generous_employers_skill_has_no_premium_within_employers(warehouse):
    assert public.premium("Rust", warehouse=warehouse).premium_low[0] > 0.05
    within = public.premium("Rust", within_employer=True, warehouse=warehouse)
    assert abs(within.coefficient[0]) < 3 * within.standard_error[0] < 0.03


@pytest.mark.parametrize("within", [False, True])
def test_estimates_equal_a_regression_with_every_dummy(warehouse, paid, within):
    table = pd.DataFrame(paid).fillna("unknown").astype({"experience_years": str})
    table["pay"] = (table.salary_min / 0.8).map(math.log)
    table["asks"] = [float("Python" in skills) for skills in table.skills]
    formula = "pay ~ asks + city + education + experience_years + month" + " + company" * within
    fit = smf.ols(formula, table).fit(cov_type="cluster", cov_kwds={"groups": pd.factorize(table.company)[0]})
    ours = public.premium("Python", within_employer=within, warehouse=warehouse)
    assert ours.coefficient[0] == pytest.approx(fit.params["asks"])
    # statsmodels charges a degree of freedom for each employer, though they are the clusters too.
    assert ours.standard_error[0] == pytest.approx(fit.bse["asks"], rel=0.03 if within else 1e-6)


def test_a_skill_that_no_posting_with_pay_asks_for_has_no_premium(warehouse):
    go = public.premium("Go", warehouse=warehouse).iloc[0]
    assert (go.postings, go.small) == (0, True) and math.isnan(go.premium)
