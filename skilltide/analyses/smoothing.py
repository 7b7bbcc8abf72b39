"""The forecasting method: a skill's postings are its share, which drifts, times all postings, which follow the seasons.

Arrays have a column for each month, oldest first. A month without postings has a total of 0 and is passed over.
"""

from typing import NamedTuple

import numpy as np

_YEAR = 12


class Method(NamedTuple):
    """The defaults are the winners of `python -m benchmarks.forecast DIR --choose`."""

    #: The weight of the newest month in a skill's share, and in the level of all postings.
    share_weight: float = 0.5
    level_weight: float = 0.1
    #: A calendar month's effect is averaged with this many years of no effect.
    season_doubt: float = 1.0
    #: A share's trend over the last year is followed only as far as its t statistic exceeds this.
    trend_doubt: float = 8.0


CHOSEN = Method()


def forecast_shares(asking: np.ndarray, totals: np.ndarray, months: int, method: Method = CHOSEN) -> np.ndarray:
    """A row of shares for each row of `asking`."""
    age = np.arange(len(totals))[::-1]
    decay = (1 - method.share_weight) ** age
    level, lag = asking @ decay / (totals @ decay), (totals * age) @ decay / (totals @ decay)
    slope = _sure_slope(asking[:, -_YEAR:], totals[-_YEAR:], method.trend_doubt)
    return np.clip(level[:, None] + slope[:, None] * (lag + np.arange(1, months + 1)), 0, 1)


def forecast_totals(totals: np.ndarray, months: int, method: Method = CHOSEN) -> np.ndarray:
    seen = np.flatnonzero(totals)
    logs, effects = np.log(totals[seen]), np.zeros(_YEAR)
    if len(seen) >= _YEAR:
        year_start = np.clip(seen - _YEAR // 2, seen[0], len(totals) - _YEAR)[:, None]
        same_year = (seen >= year_start) & (seen < year_start + _YEAR)
        above_year = logs - same_year @ logs / same_year.sum(axis=1)
        years = np.bincount(seen % _YEAR, minlength=_YEAR) + method.season_doubt
        effects = np.bincount(seen % _YEAR, above_year, _YEAR) / years
    level = np.average(logs - effects[seen % _YEAR], weights=(1 - method.level_weight) ** (seen[-1] - seen))
    return np.exp(level + effects[(len(totals) + np.arange(months)) % _YEAR])


def forecast_postings(asking: np.ndarray, totals: np.ndarray, months: int, method: Method = CHOSEN) -> np.ndarray:
    return forecast_shares(asking, totals, months, method) * forecast_totals(totals, months, method)


def _sure_slope(asking: np.ndarray, totals: np.ndarray, doubt: float) -> np.ndarray:
    """The weighted least-squares slope of each share, shrunk to 0 unless the months line up well."""
    if len(seen := np.flatnonzero(totals)) < _YEAR // 2:
        return np.zeros(len(asking))
    weights, shares = totals[seen] / totals.sum(), asking[:, seen] / totals[seen]
    time, shares = seen - seen @ weights, shares - (shares @ weights)[:, None]
    slope = shares @ (time * weights) / (time**2 @ weights)
    variance = (shares - slope[:, None] * time) ** 2 @ weights / (time**2 @ weights) / (len(seen) - 2)
    return slope * np.maximum(1 - doubt**2 * variance / np.maximum(slope**2, 1e-30), 0)
