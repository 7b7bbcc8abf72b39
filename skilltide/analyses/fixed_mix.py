"""A skill's share over time, as it would be if every period had the same mix of sources and occupations.

A stratum is one source and occupation. Strata come and go, so plain reweighting has nothing to weigh in most periods.
Instead, the log odds of asking for the skill are taken to be a stratum's effect plus a period's. The strata's effects
are learnt from strata seen side by side; each period's effect is then the one that gives its observed count exactly.
With one stratum, or a mix that never changes, the result is the raw share.
"""

from typing import NamedTuple

import numpy as np

# Weak priors, as standard deviations of log odds. They matter only where strata barely overlap or never ask.
_STRATUM_SPREAD = 4.0
_PERIOD_SPREAD = 2.0
_LONGEST_STEP = 2.0
_MOST_STEPS = 100


class Shares(NamedTuple):
    """For each period; NaN where it cannot be compared with the others."""

    share: np.ndarray
    #: How many postings, drawn at the fixed mix, would tell the share as precisely.
    effective_postings: np.ndarray


def fixed_mix_shares(asking: np.ndarray, totals: np.ndarray, anchor: int | None = None) -> Shares:
    """Both arrays have a row for each stratum and a column for each period. The mix is that of all linked periods."""
    shares = Shares(np.full(totals.shape[1], np.nan), np.full(totals.shape[1], np.nan))
    if totals.any():
        periods = _linked_periods(totals, anchor)
        cells = np.ix_(totals[:, periods].any(axis=1), periods)
        shares.share[periods], shares.effective_postings[periods] = _standardised(asking[cells], totals[cells])
    return shares


def common_mix(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One mix for two sets of postings, from the size of each stratum in each: Mantel and Haenszel's weights.

    A stratum that either set lacks has no weight, and one that either barely has cannot swing the result.
    """
    weights = first * second / np.maximum(first + second, 1)
    return weights / (weights.sum() or 1)


def effective_postings(mix: np.ndarray, totals: np.ndarray) -> float:
    """How many postings, drawn at the mix, would be as telling as these are when reweighted to it (Kish)."""
    return float(1 / (mix**2 / np.maximum(totals, 1)).sum()) if mix.any() else 0.0


def _linked_periods(totals: np.ndarray, anchor: int | None) -> np.ndarray:
    """The periods that shared strata join to the anchor, or else the largest such set.

    Across a break, a change over time cannot be told from a change of source.
    """
    present = (totals > 0).astype(float)
    linked = present.T @ present > 0
    while not np.array_equal(further := linked.astype(float) @ linked > 0, linked):
        linked = further
    return linked[np.argmax(linked @ totals.sum(axis=0)) if anchor is None else anchor]


def _standardised(asking: np.ndarray, totals: np.ndarray) -> Shares:
    mix = totals.sum(axis=1) / totals.sum()
    strata, information = _stratum_effects(asking, totals)
    hits, postings = asking.sum(axis=0), totals.sum(axis=0)
    # Half a posting keeps the odds finite where none asks, or all do.
    chance = _calibrated(strata, totals, np.clip(hits, 0.5, postings - 0.5))
    share, spread = mix @ chance, chance * (1 - chance)

    # The delta method: the period's own sampling error, and that of the strata in which it differs from the mix.
    slope, own = mix @ spread, (totals * spread).sum(axis=0)
    contrast = mix[:, None] * spread / slope - totals * spread / own
    from_strata = (contrast * information.solve(contrast, np.zeros((len(hits), len(hits))))[0]).sum(axis=0)
    effective = share * (1 - share) / (slope**2 * (1 / own + from_strata))
    return Shares(np.where(hits == 0, 0, np.where(hits == postings, 1, share)), effective)


class _Information:
    """The model's information matrix. Its block for strata is diagonal, so any number of them is cheap."""

    def __init__(self, weights: np.ndarray) -> None:
        self._weights = weights
        self._strata = weights.sum(axis=1, keepdims=True) + _STRATUM_SPREAD**-2
        self._periods = np.diag(weights.sum(axis=0) + _PERIOD_SPREAD**-2) - weights.T @ (weights / self._strata)

    def solve(self, strata: np.ndarray, periods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        periods = np.linalg.solve(self._periods, periods - self._weights.T @ (strata / self._strata))
        return (strata - self._weights @ periods) / self._strata, periods


def _stratum_effects(asking: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, _Information]:
    """Newton's method on the penalised likelihood. The effects are a column."""
    overall = np.log((asking.sum() + 0.5) / (totals.sum() - asking.sum() + 0.5))
    strata, periods = np.zeros((len(totals), 1)), np.zeros((totals.shape[1], 1))
    for step in range(_MOST_STEPS):
        chance = _logistic(overall + strata + periods.T)
        surplus, information = asking - totals * chance, _Information(totals * chance * (1 - chance))
        to_strata, to_periods = information.solve(
            surplus.sum(axis=1)[:, None] - strata / _STRATUM_SPREAD**2,
            surplus.sum(axis=0)[:, None] - periods / _PERIOD_SPREAD**2,
        )
        if (longest := max(np.abs(to_strata).max(), np.abs(to_periods).max())) < 1e-8:
            break
        # A cap that tightens keeps full steps from swinging to and fro around the optimum.
        damping = min(1, _LONGEST_STEP / (1 + step / 10) / longest)
        strata, periods = strata + damping * to_strata, periods + damping * to_periods
    return strata, information


def _calibrated(strata: np.ndarray, totals: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """Each cell's chance of asking, with the periods' effects found by bisection."""
    periods, step = np.zeros(len(hits)), 32.0
    while step > 1e-13:
        periods += np.where((totals * _logistic(strata + periods)).sum(axis=0) < hits, step, -step)
        step /= 2
    return _logistic(strata + periods)


def _logistic(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))
