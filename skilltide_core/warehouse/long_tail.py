"""How demand spreads over skills, from a frequency spectrum: how many skills have each number of mentions."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from math import exp, lgamma
from typing import Any

import numpy as np

RARE_BELOW = 5
RAREFIED_MENTIONS = 1000


def tails(
    query: Callable[[str], list[tuple[Any, ...]]], totals: str, asking: str, places: Sequence[str]
) -> list[dict[str, Any]]:
    """The statistics of each known place that has postings.

    `totals` and `asking` are what follows FROM: the places with `total_postings`, and with `skill, postings`.
    """
    columns = "".join(f"{place}, " for place in places)
    known = " AND ".join(f"{place} IS NOT NULL" for place in places) or "true"
    spectra: dict[tuple[str, ...], dict[int, int]] = defaultdict(dict)
    per_skill = f"SELECT {columns} skill, sum(postings) AS asked FROM {asking} WHERE {known} GROUP BY ALL"
    for *group, asked, skills in query(f"SELECT {columns} asked, count(*) FROM ({per_skill}) GROUP BY ALL"):
        spectra[tuple(group)][asked] = skills
    return [
        dict(zip(places, group, strict=True)) | {"postings": total} | tail_statistics(spectra[tuple(group)])
        for *group, total in query(f"SELECT {columns} sum(total_postings) FROM {totals} GROUP BY ALL")
        if total and None not in group
    ]


def tail_statistics(spectrum: Mapping[int, int]) -> dict[str, float | None]:
    """The columns of `TAIL_STATISTICS`. Those that need at least one mention are absent without."""
    if not spectrum:
        return {"mentions": 0, "distinct_skills": 0}
    frequencies = sorted(spectrum, reverse=True)
    counts = np.repeat(np.array(frequencies, np.int64), [spectrum[frequency] for frequency in frequencies])
    skills, covered = len(counts), np.cumsum(counts)
    mentions = int(covered[-1])
    once, twice = spectrum.get(1, 0), spectrum.get(2, 0)
    return {
        "mentions": mentions,
        "distinct_skills": skills,
        "singleton_share": once / skills,
        "rare_share": int((counts < RARE_BELOW).sum()) / skills,
        "top1_share": int(covered[(skills - 1) // 100]) / mentions,
        "top20_share": int(covered[(skills - 1) // 5]) / mentions,
        "skills_for_80": int(np.searchsorted(covered * 5, mentions * 4)) + 1,
        "gini": (2 * int(covered.sum()) - (skills + 1) * mentions) / (skills * mentions),
        "entropy": _settled((counts / mentions * np.log2(mentions / counts)).sum()),
        "zipf_exponent": _zipf_exponent(counts),
        "chao1": skills + once * (once - 1) / (2 * (twice + 1)),
        "rarefied_skills": _rarefied(spectrum, mentions),
    }


def _settled(value: float) -> float:
    """Without the last digits, which differ between processors, and without a negative zero."""
    return round(float(value), 9) + 0.0


def _zipf_exponent(counts: np.ndarray) -> float | None:
    if len(counts) < 2:
        return None
    ranks = np.log(np.arange(1, len(counts) + 1))
    ranks -= ranks.mean()
    return _settled(-(ranks * np.log(counts)).sum() / (ranks * ranks).sum())


def _rarefied(spectrum: Mapping[int, int], mentions: int) -> float | None:
    """Hurlbert's expected richness of a sample drawn without replacement."""
    if mentions < RAREFIED_MENTIONS:
        return None

    def ordered_samples(pool: int) -> float:
        return lgamma(pool + 1) - lgamma(pool - RAREFIED_MENTIONS + 1) if pool >= RAREFIED_MENTIONS else -np.inf

    every = ordered_samples(mentions)
    seen = (skills * (1 - exp(ordered_samples(mentions - count) - every)) for count, skills in sorted(spectrum.items()))
    return round(sum(seen), 3)
