"""95% intervals and false-discovery control. They need only NumPy, since importing SciPy takes longer than a query."""

import numpy as np

Z = 1.959963984540054

Numbers = np.ndarray | float


def wilson_interval(share: np.ndarray, postings: Numbers) -> tuple[np.ndarray, np.ndarray]:
    centre, scale = share + Z**2 / (2 * postings), 1 + Z**2 / postings
    margin = Z * np.sqrt(share * (1 - share) / postings + Z**2 / (4 * postings**2))
    return np.clip((centre - margin) / scale, 0, share), np.clip((centre + margin) / scale, share, 1)


def difference_interval(
    first: np.ndarray, first_postings: Numbers, second: np.ndarray, second_postings: Numbers
) -> tuple[np.ndarray, np.ndarray]:
    """Newcombe's interval for the first share less the second."""
    first_low, first_high = wilson_interval(first, first_postings)
    second_low, second_high = wilson_interval(second, second_postings)
    return (
        first - second - np.hypot(first - first_low, second_high - second),
        first - second + np.hypot(first_high - first, second - second_low),
    )


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Yekutieli's adjustment, which holds however the tests depend on each other."""
    order, ranks = np.argsort(p_values), np.arange(1, len(p_values) + 1)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.minimum.accumulate((p_values[order] * len(ranks) * (1 / ranks).sum() / ranks)[::-1])[::-1]
    return np.minimum(adjusted, 1)
