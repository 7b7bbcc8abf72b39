"""How much more the postings that ask for a skill pay than similar ones that do not. It is an association."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse, special

from skilltide.analyses.answer import LEAST_POSTINGS, Answer
from skilltide.analyses.selection import EMPLOYER, PAY, Selection
from skilltide.analyses.vocabulary import Subject

log = logging.getLogger("skilltide")

#: Each value of each control, unknown included, has an effect of its own.
_CONTROLS = {
    **{column: column for column in ("source", "city", "occupation", "education")},
    "experience": "CASE WHEN experience_years > 15 THEN 15 ELSE ceil(experience_years) END",
    "year": "month[1:4]",
}

_ESTIMATES = ("premium", "premium_low", "premium_high", "coefficient", "standard_error", "p_value")
_COLUMNS = {
    **{"skill": str, "type": str, **dict.fromkeys(_ESTIMATES, float)},
    **{"raw_premium": float, "median_pay": float, "median_pay_others": float},
    **{"postings": int, "total_postings": int, "employers": int, "total_employers": int, "small": bool},
}
#: Clustered standard errors are unreliable when fewer employers than this ask, or do not.
_LEAST_EMPLOYERS = 10


def pay_premiums(selection: Selection, subjects: Sequence[Subject], within_employer: bool = False) -> Answer:
    """One regression of log pay for each subject, with standard errors clustered by employer."""
    snapshot = selection.snapshot
    factors = _CONTROLS | {"employer": EMPLOYER}
    # Within an employer, only those with two postings or more have anything to compare.
    compared = "AND company_key IS NOT NULL QUALIFY count(*) OVER (PARTITION BY company_key) > 1" * within_employer
    hashed = ", ".join(f"hash({sql}) AS {name}" for name, sql in (factors | {"posting": "posting_id"}).items())
    paid = f"SELECT {PAY} AS pay, {hashed} FROM {selection.postings()} WHERE {PAY} > 0 {compared}"
    # In a fixed order, so that sums do not depend on how the rows lie in files.
    columns = snapshot.execute(f"FROM ({paid}) ORDER BY posting").fetchnumpy()
    if not len(pay := np.asarray(columns["pay"])):
        log.warning("None of these postings states its pay%s.", " beside another of its employer's" * within_employer)
        return Answer(_COLUMNS, [])
    codes = {name: pa.array(columns[name]).dictionary_encode().indices.to_numpy() for name in factors}
    controls = _Controls([codes[name] for name in (factors if within_employer else _CONTROLS)])
    employer, log_pay = codes["employer"], np.log(pay)
    unexplained = controls.remove_from(log_pay)
    rows = []
    for subject in subjects:
        mentions = snapshot.execute(f"SELECT hash(posting_id) AS posting FROM {selection.mentions([subject])}")
        asks = pc.is_in(columns["posting"], pa.array(mentions.fetchnumpy()["posting"])).to_numpy(False)
        asking, others = (np.bincount(employer, side) > 0 for side in (asks, ~asks))
        telling = int((asking & others).sum() if within_employer else min(asking.sum(), others.sum()))
        nested = len(asking) * within_employer
        estimates = _estimates(unexplained, controls.remove_from(asks), employer, controls.rank, nested, telling)
        if estimates[0] is None:
            log.warning("Too few postings with pay differ in %s alone to give a premium.", subject.name)
        raw = float(np.expm1(log_pay[asks].mean() - log_pay[~asks].mean())) if asks.any() and not asks.all() else None
        medians = (float(np.median(pay[side])) if side.any() else None for side in (asks, ~asks))
        counts = (int(asks.sum()), len(pay), int(asking.sum()), len(asking))
        small = min(counts[0], len(pay) - counts[0]) < LEAST_POSTINGS or telling < _LEAST_EMPLOYERS
        rows.append((subject.name, subject.type, *estimates, raw, *medians, *counts, small))
    return Answer(_COLUMNS, rows)


def _estimates(
    pay: np.ndarray, asks: np.ndarray, employer: np.ndarray, controls: int, nested: int, telling: int
) -> tuple[Any, ...]:
    """From what the controls leave of both variables (Frisch, Waugh and Lovell), so that no dense dummies are needed.

    `nested` of the `controls` are employers' own effects, which cost no degrees of freedom when clustering by them.
    """
    if asks @ asks < 1e-6 or len(pay) <= controls + 1:
        return (None,) * len(_ESTIMATES)
    coefficient = float(asks @ pay / (asks @ asks))
    if telling < 2:
        return float(np.expm1(coefficient)), None, None, coefficient, None, None
    # The sandwich estimator with Stata's correction. Importing statsmodels for it would take longer than the query.
    scores = np.bincount(employer, asks * (pay - coefficient * asks))
    correction = len(scores) / (len(scores) - 1) * (len(pay) - 1) / (len(pay) - 1 - controls + max(nested - 1, 0))
    error = float(np.sqrt(correction * (scores @ scores)) / (asks @ asks))
    # The employers on the rarer side set the degrees of freedom: a skill that three ask for is three observations.
    margin = special.stdtrit(telling - 1, 0.975) * error
    p_value = float(2 * special.stdtr(telling - 1, -abs(coefficient) / max(error, 1e-12)))
    return *np.expm1([coefficient, coefficient - margin, coefficient + margin]).tolist(), coefficient, error, p_value


class _Controls:
    """Fixed effects. The factor with most levels is removed by taking means; the rest by their normal equations."""

    def __init__(self, factors: list[np.ndarray]) -> None:
        *others, self._largest = map(_dummies, sorted(factors, key=np.max))
        self._sizes, self._others = self._largest.sum(axis=0), sparse.hstack(others, format="csr")
        crossed = self._largest.T @ self._others
        normal = self._others.T @ self._others - crossed.T @ sparse.diags_array(1 / self._sizes) @ crossed
        scales, directions = np.linalg.eigh(normal.toarray())
        independent = scales > 1e-11 * len(factors[0])
        self._inverse = directions[:, independent] / scales[independent] @ directions[:, independent].T
        self.rank = len(self._sizes) + int(independent.sum())

    def remove_from(self, values: np.ndarray) -> np.ndarray:
        centred = self._centred(values)
        return centred - self._centred(self._others @ (self._inverse @ (self._others.T @ centred)))

    def _centred(self, values: np.ndarray) -> np.ndarray:
        return values - self._largest @ (self._largest.T @ values / self._sizes)


def _dummies(codes: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))
