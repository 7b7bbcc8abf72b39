from hypothesis import given
from hypothesis import strategies as st

from skilltide.analyses.periods import Months, Period, month_name, parse_months

months = st.integers(2000 * 12, 2040 * 12).map(month_name)


@given(months, st.sampled_from(Period))
def test_a_period_as_results_name_it_is_accepted_and_holds_its_month(month, period):
    assert parse_months(period.of(month)).holds(month)


@given(st.lists(months, min_size=2, max_size=2).map(sorted))
def test_a_range_reads_back_as_it_is_printed(ends):
    assert parse_months(str(Months(*ends))) == Months(*ends)


def test_periods_run_across_years():
    assert Period.quarter.between("2024-Q3", "2025-Q1") == ["2024-Q3", "2024-Q4", "2025-Q1"]
    assert parse_months("2024h2..2025/3") == Months("2024-07", "2025-03")
