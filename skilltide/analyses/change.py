"""Whether each skill's share differs between an earlier and a recent window of months, within strata.

The statistic is the likelihood ratio of how a skill's postings divide between the windows, against how its strata's
postings do. It is divided by a design effect, since postings are far from independent.
"""

from math import erfc, sqrt
from typing import NamedTuple

import numpy as np

from skilltide.analyses.fixed_mix import common_mix
from skilltide.analyses.swings import month_swings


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
        direction = np.sign(self.recent_share - self.earlier_share)
        self._swings = month_swings(seen - expected, spread, recent, direction, self.asking == self.asking_recently)

    def design_effects(self, clustering: np.ndarray) -> np.ndarray:
        """How many times the variance of independent postings. Each estimate can see what the other does."""
        return np.maximum(clustering, self._swings.effect)

    def p_values(self, clustering: np.ndarray) -> np.ndarray:
        """Two-sided. They never fall as `clustering`, the design effect of employers, rises from 1."""
        effect, freedom = self._swings
        # Swings are measured on few months, so they get Student's tails, by Wallace's approximation.
        squares = np.minimum(self._deviance / clustering, (freedom - 0.5) * np.log1p(self._deviance / effect / freedom))
        return np.array([erfc(sqrt(square / 2)) for square in squares.tolist()])


def _deviance(asking: np.ndarray, observed: np.ndarray, expected: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """A binomial deviance with a continuity correction, rescaled to the variance that Mantel and Haenszel give."""
    observed = observed - np.clip(observed - expected, -0.5, 0.5)
    with np.errstate(divide="ignore", invalid="ignore"):
        rest = asking - observed
        deviance = 2 * (observed * np.log(observed / expected) + rest * np.log(rest / (asking - expected)))
        return np.where(variance > 0, np.maximum(deviance, 0) * expected * (1 - expected / asking) / variance, 0)
