"""The forecasting method: a skill's postings are its share, which drifts, times all postings, which follow the seasons.

Arrays have a column for each month, oldest first. A month without postings has a total of 0 and is passed over.
"""

import numpy as np

_YEAR = 12
#: The weight of the newest month in a skill's share.
_SHARE_WEIGHT = 0.5
#: A share's trend over the last year is followed only as far as its t statistic exceeds this.
_TREND_DOUBT = 8.0
#: All postings are forecast by a blend of each weight for the newest month with each doubt about the seasons: the
#: number of years without any effect that a calendar month's effect is averaged with.
_LEVEL_WEIGHTS = np.array([0.1, 0.5, 0.99])
_SEASON_DOUBTS = np.array([1.0, 4.0, np.inf])
#: In the blend, a candidate counts by its past errors to this power, and an error fades by this much a month.
_POWER, _FADE, _MONTHS_SCORED = -4, 0.6, 3


def forecast_postings(asking: np.ndarray, totals: np.ndarray, months: int) -> np.ndarray:
    """A row of forecasts for each row of `asking`."""
    return forecast_shares(asking, totals, months) * forecast_totals(totals, months)


def forecast_shares(asking: np.ndarray, totals: np.ndarray, months: int) -> np.ndarray:
    age = np.arange(len(totals))[::-1]
    decay = (1 - _SHARE_WEIGHT) ** age
    level, lag = asking @ decay / (totals @ decay), (totals * age) @ decay / (totals @ decay)
    slope = _sure_slope(asking[:, -_YEAR:], totals[-_YEAR:])
    return np.clip(level[:, None] + slope[:, None] * (lag + np.arange(1, months + 1)), 0, 1)


def forecast_totals(totals: np.ndarray, months: int) -> np.ndarray:
    """Candidates are weighted by their record on earlier months, so the blend follows a crawl that grows or jumps."""
    candidates = _candidates(totals, months)
    errors = np.full(len(candidates), 1e-9)
    for origin in np.flatnonzero(totals)[2:-1][-2 * _YEAR :] + 1:
        ahead = np.flatnonzero(totals[origin : origin + _MONTHS_SCORED])
        missed = _candidates(totals[:origin], _MONTHS_SCORED)[:, ahead] - np.log(totals[origin + ahead])
        errors += np.abs(missed) @ _FADE ** (len(totals) - 1 - origin - ahead)
    return np.exp(np.average(candidates, axis=0, weights=errors**_POWER))


def _candidates(totals: np.ndarray, months: int) -> np.ndarray:
    """A row of forecast logarithms for each candidate."""
    seen = np.flatnonzero(totals)
    logs, effects = np.log(totals[seen]), np.zeros((len(_SEASON_DOUBTS), _YEAR))
    if len(seen) >= _YEAR:
        year_start = np.clip(seen - _YEAR // 2, seen[0], len(totals) - _YEAR)[:, None]
        same_year = (seen >= year_start) & (seen < year_start + _YEAR)
        above_year = logs - same_year @ logs / same_year.sum(axis=1)
        years = np.bincount(seen % _YEAR, minlength=_YEAR) + _SEASON_DOUBTS[:, None]
        effects = np.bincount(seen % _YEAR, above_year, _YEAR) / years
    decay = (1 - _LEVEL_WEIGHTS[:, None]) ** (seen[-1] - seen)
    levels = decay @ (logs - effects[:, seen % _YEAR]).T / decay.sum(axis=1, keepdims=True)
    return (levels[:, :, None] + effects[:, (len(totals) + np.arange(months)) % _YEAR]).reshape(-1, months)


def _sure_slope(asking: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The weighted least-squares slope of each share, shrunk to 0 unless the months line up well."""
    if len(seen := np.flatnonzero(totals)) < _YEAR // 2:
        return np.zeros(len(asking))
    weights, shares = totals[seen] / totals.sum(), asking[:, seen] / totals[seen]
    time, shares = seen - seen @ weights, shares - (shares @ weights)[:, None]
    slope = shares @ (time * weights) / (time**2 @ weights)
    variance = (shares - slope[:, None] * time) ** 2 @ weights / (time**2 @ weights) / (len(seen) - 2)
    return slope * np.maximum(1 - _TREND_DOUBT**2 * variance / np.maximum(slope**2, 1e-30), 0)
