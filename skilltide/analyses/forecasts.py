"""A skill's next months, with intervals from a backtest, beside the naive forecast."""

import logging
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import Any

import numpy as np
from scipy.special import stdtrit

from skilltide.analyses.answer import LEAST_POSTINGS, Answer, is_small
from skilltide.analyses.fixed_mix import fixed_mix_shares
from skilltide.analyses.periods import month_name, month_number
from skilltide.analyses.selection import Selection
from skilltide.analyses.smoothing import forecast_postings, forecast_shares
from skilltide.analyses.trends import are_full, stratum_counts, stratum_sizes
from skilltide.analyses.vocabulary import Subject
from skilltide_core.errors import SkilltideError

log = logging.getLogger("skilltide")

LEAST_MONTHS = 3
MOST_MONTHS_AHEAD = 12
_NAIVE_MONTHS = 3
_MOST_BACKTESTS = 24
_LEAST_BACKTESTS = 6
#: Past this many postings a month's share is known better than it holds still, so more earn it no more weight.
_AMPLE_POSTINGS = 1000

_COLUMNS = {
    **{"month": str, "skill": str, "type": str, "measure": str},
    **dict.fromkeys(("forecast", "low", "high", "naive", "backtest_error", "naive_error"), float),
    **{"backtests": int, "postings": int, "total_postings": int, "small": bool},
}


class Measure(StrEnum):
    #: At the fixed mix of source and occupation.
    share = "share"
    postings = "postings"


def skill_forecast(
    selection: Selection, subjects: Sequence[Subject], months: int = 3, measure: Measure = Measure.share
) -> Answer:
    """`postings` and `total_postings` are those of the last three full months."""
    if not 1 <= months <= MOST_MONTHS_AHEAD:
        raise SkilltideError(f"A forecast reaches from 1 to {MOST_MONTHS_AHEAD} months ahead, not {months}.")
    sizes = stratum_sizes(selection)
    full = are_full(sizes.totals.sum(axis=0))
    _require_months(full, "The selected postings have")
    end = np.flatnonzero(full)[-1] + 1
    if end < len(full):
        log.info("The months after %s have too few postings to forecast from.", sizes.periods[end - 1])
    cells = (sizes.totals * full)[:, :end]
    totals = cells.sum(axis=0)
    last, latest = month_number(sizes.periods[end - 1]), np.flatnonzero(totals)[-_NAIVE_MONTHS:]
    rows = []
    for subject, every_count in stratum_counts(selection, subjects, sizes).items():
        counts = (every_count * full)[:, :end]
        asking = counts.sum(axis=0)
        if measure is Measure.share:
            shares, weights = map(np.nan_to_num, fixed_mix_shares(counts, cells, anchor=end - 1))
            _require_months(weights, f"The sources of {month_name(last)}, and those seen beside them, have")
            # The variance of the square root of a share, or of a count, hardly depends on its size.
            sampling = 0.25 / weights[latest].mean()
            weights = np.minimum(weights, _AMPLE_POSTINGS)
            figures = _figures(forecast_shares, shares * weights, weights, shares, months, sampling, 1)
        else:
            figures = _figures(forecast_postings, asking, totals, asking, months, 0.25, np.inf)
        base = (int(asking[latest].sum()), int(totals[latest].sum()))
        for ahead, row in enumerate(figures, 1):
            small = is_small(*base) or row[-1] < _LEAST_BACKTESTS
            rows.append((month_name(last + ahead), subject.name, subject.type, str(measure), *row, *base, small))
    return Answer(_COLUMNS, rows)


def _require_months(totals: np.ndarray, who_has: str) -> None:
    if (months := np.count_nonzero(totals)) < LEAST_MONTHS:
        raise SkilltideError(
            f"A forecast needs {LEAST_MONTHS} full months. {who_has} {months}.",
            f"A month is full with {LEAST_POSTINGS} postings, or a tenth of those in the largest.",
            "Widen the filters, or forecast from an earlier month with --to.",
        )


def _figures(
    method: Callable[[np.ndarray, np.ndarray, int], np.ndarray],
    asking: np.ndarray,
    totals: np.ndarray,
    actual: np.ndarray,
    months: int,
    least_variance: float,
    ceiling: float,
) -> Iterator[tuple[Any, ...]]:
    """For each month ahead: the forecast, its interval, the naive forecast, both mean errors, and of how many."""
    seen = np.flatnonzero(totals)
    origins = seen[-_MOST_BACKTESTS - 1 :]
    made = np.array([method(asking[None, : origin + 1], totals[: origin + 1], months)[0] for origin in origins])
    naive = np.array([actual[seen[seen <= origin][-_NAIVE_MONTHS:]].mean() for origin in origins])
    variance = least_variance
    for ahead in range(months):
        tested = np.isin(origins + ahead + 1, seen)
        came, forecast = actual[origins[tested] + ahead + 1], made[-1, ahead]
        errors: list[float | None] = [None, None]
        if len(came):
            errors = [float(np.abs(guess[tested] - came).mean()) for guess in (made[:, ahead], naive)]
            variance = max(variance, ((np.sqrt(made[tested, ahead]) - np.sqrt(came)) ** 2).mean())
        margin = stdtrit(max(len(came), 1), 0.975) * np.sqrt(variance)
        low, high = max(np.sqrt(forecast) - margin, 0) ** 2, min((np.sqrt(forecast) + margin) ** 2, ceiling)
        yield *map(float, (forecast, low, high, naive[-1])), *errors, len(came)
