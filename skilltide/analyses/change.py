"""Whether each skill's share differs between an earlier and a recent window of months, within strata.

The statistic is the likelihood ratio of how a skill's postings divide between the windows, against how its strata's
postings do. It is divided by a design effect, since postings are far from independent.
"""

from math import erfc, sqrt
from typing import NamedTuple

import numpy as np

from skilltide.analyses.fixed_mix import common_mix

#: A month tells of a skill's swings only if this many postings would be expected to ask for it.
_LEAST_EXPECTED = 5


class Counts(NamedTuple):
    """Postings that ask, as columns of whole numbers sorted by skill and stratum. Skills are numbered from 0."""

    skill: np.ndarray
    stratum: np.ndarray
    month: np.ndarray
    postings: np.ndarray


class Change:
    """Every attribute has a value for each skill, and counts only strata that both windows have."""

    def __init__(self, counts: Counts, skills: int, totals: np.ndarray, recent: np.ndarray) -> None:
        """`totals` has a row for each stratum and a column for each month; `recent` marks the recent months."""
        late, early = totals[:, recent].sum(axis=1), totals[:, ~recent].sum(axis=1)
        mix = common_mix(late, early)
        counts = Counts(*(column[mix[counts.stratum] > 0] for column in counts))
        starts = np.flatnonzero(np.diff(counts.skill * len(totals) + counts.stratum, prepend=-1))
        skill, stratum = counts.skill[starts], counts.stratum[starts]
        asking = np.add.reduceat(counts.postings, starts)
        asking_late = np.add.reduceat(counts.postings * recent[counts.month], starts)

        def by_skill(values: np.ndarray) -> np.ndarray:
            return np.bincount(skill, values, skills)

        size = (late + early)[stratum]
        rate, lateness = asking / size, late[stratum] / size
        self.asking, self.asking_recently = by_skill(asking), by_skill(asking_late)
        self.recent_share = by_skill(asking_late * mix[stratum] / late[stratum]).round(9)
        self.earlier_share = by_skill((asking - asking_late) * mix[stratum] / early[stratum]).round(9)
        variance = by_skill(asking * lateness * (1 - lateness) * (size - asking) / (size - 1))
        self._deviance = _deviance(self.asking, self.asking_recently, by_skill(asking * lateness), variance)

        months = totals.shape[1]
        seen = np.bincount(counts.skill * months + counts.month, counts.postings, skills * months).reshape(-1, months)
        expected = np.column_stack([by_skill(rate * month[stratum]) for month in totals.T])
        spread = np.column_stack([by_skill(rate * (1 - rate) * month[stratum]) for month in totals.T])
        self._swing, self._usual_swing, self._pairs = _swings(seen - expected, spread, recent)
        # Months in which nobody asked say nothing of how a skill that has just appeared will swing.
        self._swing[self.asking == self.asking_recently] = 1

    def design_effects(self, clustering: np.ndarray) -> np.ndarray:
        """How many times the variance of independent postings. Each estimate can see what the other does."""
        return np.maximum(np.maximum(clustering, self._usual_swing), self._swing)

    def p_values(self, clustering: np.ndarray) -> np.ndarray:
        """Two-sided. They never fall as `clustering`, the design effect of employers, rises from 1."""
        known = np.maximum(clustering, self._usual_swing)
        # What a skill's own swings add rests on few months, so it gets Student's tails: Satterthwaite's degrees of
        # freedom, with 2/3 of one for each overlapping pair, and Wallace's approximation.
        uncertain = np.clip(1 - self._usual_swing / np.maximum(self._swing, 1), 1e-4, 1)
        freedom = np.maximum(self._pairs * 2 / 3, 1) / uncertain**2
        own = (freedom - 0.5) * np.log1p(self._deviance / np.maximum(self._swing, 1) / freedom)
        return np.array([erfc(sqrt(square / 2)) for square in np.minimum(self._deviance / known, own).tolist()])


def _deviance(asking: np.ndarray, observed: np.ndarray, expected: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """A binomial deviance with a continuity correction, rescaled to the variance that Mantel and Haenszel give."""
    observed = observed - np.clip(observed - expected, -0.5, 0.5)
    with np.errstate(divide="ignore", invalid="ignore"):
        rest = asking - observed
        deviance = 2 * (observed * np.log(observed / expected) + rest * np.log(rest / (asking - expected)))
        return np.where(variance > 0, np.maximum(deviance, 0) * expected * (1 - expected / asking) / variance, 0)


def _swings(surplus: np.ndarray, spread: np.ndarray, recent: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How many times more than chance a skill moves between months: its own figure, the usual one, and from how many.

    Only neighbours within one window are compared, so a steady trend, or a step between the windows, adds little.
    """
    within = np.flatnonzero(recent[1:] == recent[:-1])
    with np.errstate(divide="ignore", invalid="ignore"):
        shifts = surplus / spread
        weights = 1 / (1 / spread[:, within] + 1 / spread[:, within + 1])
        squares = np.where(weights > 0, (shifts[:, within + 1] - shifts[:, within]) ** 2 * weights, 0)
    pairs = (weights > 0).sum(axis=1)
    own, size = squares.sum(axis=1) / np.maximum(pairs, 1), 2 * weights.sum(axis=1) / np.maximum(pairs, 1)
    # Swings of the log odds add variance in proportion to a skill's size. A chi-squared has a low median.
    telling = size >= _LEAST_EXPECTED
    excess = (own[telling] / (1 - 1 / (3 * pairs[telling])) ** 3 - 1) / size[telling]
    return own, 1 + size * (max(float(np.median(excess)), 0) if len(excess) >= 10 else 0), pairs
