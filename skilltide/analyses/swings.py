"""How much more than chance skills move from one month to the next, as when each is crawled with other search words.

Arrays have a row for each skill. One skill's few months say little, so its figure is drawn towards what is usual for
skills of its size, the more so the more alike the skills prove to be (Smyth's moderated variance).
"""

from typing import NamedTuple

import numpy as np

#: A skill tells of what is usual only if this many postings a month ask for it, and there are this many such skills.
_LEAST_POSTINGS, _LEAST_SKILLS = 5, 10
#: Pairs of neighbouring months overlap, so each is worth less than one degree of freedom.
_FREEDOM_OF_PAIR = 2 / 3
#: The weight of the usual figure, in degrees of freedom: at most, and when there are too few skills to measure it.
_MOST_TRUST, _BLIND_TRUST = 50.0, 1.0


class Swings(NamedTuple):
    #: The variance of a month's count over that of independent postings; at least 1.
    effect: np.ndarray
    #: The degrees of freedom of that estimate.
    freedom: np.ndarray


def month_swings(
    surplus: np.ndarray, spread: np.ndarray, recent: np.ndarray, direction: np.ndarray, unseen_before: np.ndarray
) -> Swings:
    """From each month's postings above those expected, and their variance. `direction` is the sign of the change."""
    within = np.flatnonzero(recent[1:] == recent[:-1])
    with np.errstate(divide="ignore", invalid="ignore"):
        shifts = direction[:, None] * surplus / spread
        weights = 1 / (1 / spread[:, within] + 1 / spread[:, within + 1])
        steps = np.where(weights > 0, shifts[:, within + 1] - shifts[:, within], 0)
    pairs = np.maximum((weights > 0).sum(axis=1), 1)
    size, freedom = 2 * weights.sum(axis=1) / pairs, pairs * _FREEDOM_OF_PAIR
    usual, trust = _usual((steps**2 * weights).sum(axis=1) / pairs, size, freedom)

    # A real change must not pass for noise. Earlier months are allowed a steady drift towards it. Of the recent
    # ones only steps against it count, twice over, since noise goes both ways and a rise, however sudden, does not.
    early = weights * ~recent[within]
    drift = np.maximum((steps * early).sum(axis=1) / np.maximum(early.sum(axis=1), 1e-12), 0)
    squares = np.where(recent[within], 2 * np.minimum(steps, 0) ** 2, (steps - drift[:, None]) ** 2)
    own = np.where(unseen_before, 0, (squares * weights).sum(axis=1) / pairs)
    effect = np.maximum((trust * usual + freedom * own) / (trust + freedom), usual)
    # Only what lies above the usual figure is uncertain (Satterthwaite).
    return Swings(effect, np.maximum(trust + freedom, 1) / np.maximum(1 - usual / effect, 1e-4) ** 2)


def _usual(effects: np.ndarray, size: np.ndarray, freedom: np.ndarray) -> tuple[np.ndarray, float]:
    """The effect to be expected at each skill's size, and how many degrees of freedom that knowledge is worth."""
    telling = (size >= _LEAST_POSTINGS) & (effects > 0)
    if telling.sum() < _LEAST_SKILLS:
        return np.ones(len(size)), _BLIND_TRUST
    effects, freedom = effects[telling], freedom[telling]
    # Swings of the log odds add variance in proportion to size. The cube lifts a chi-squared's median to its mean.
    usual = 1 + size * max(float(np.median((effects / (1 - 2 / (9 * freedom)) ** 3 - 1) / size[telling])), 0)
    # The logarithm of a variance with d degrees of freedom varies by about 2/d + 2/d². The rest is real variety.
    variety = float(np.var(np.log(effects / usual[telling])) - np.mean(2 / freedom + 2 / freedom**2))
    return usual, min((1 + np.sqrt(1 + 2 * variety)) / variety, _MOST_TRUST) if variety > 0 else _MOST_TRUST
