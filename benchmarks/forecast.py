"""Forecast error on Job-SDF's monthly skill demand, beside the mean of the last three months.

python -m benchmarks.forecast DIR             origins after months 30 to 33
python -m benchmarks.forecast DIR --choose    rank the candidate methods, on the first 30 months alone
"""

import argparse
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from skilltide.analyses.smoothing import CHOSEN, Method, forecast_postings

FILES = {"market": "r0.parquet", "region": "region.parquet", "occupation": "r1.parquet"}
AHEAD = 3
TEST_ORIGINS = range(30, 34)
EARLIER_ORIGINS = range(13, TEST_ORIGINS.start - AHEAD + 1)
CANDIDATES = [Method(*values) for values in product((0.3, 0.5, 0.7), (0.1, 0.2, 0.4), (0.5, 1.0, 2.0), (3.0, 5.0, 8.0))]


def read_demand(path: Path) -> np.ndarray:
    """A row for each series and a column for each month."""
    table = pq.read_table(path)
    return np.column_stack([table[name] for name in sorted(table.column_names) if name[:4].isdigit()]).astype(float)


def errors(demand: np.ndarray, origins: Iterable[int], method: Method = CHOSEN) -> tuple[float, float]:
    """The mean absolute error of the method, and of the last three months' mean."""

    def error(forecast: Callable[[np.ndarray], np.ndarray]) -> float:
        return float(np.mean([np.abs(forecast(demand[:, :at]) - demand[:, at : at + AHEAD]) for at in origins]))

    return (
        error(lambda past: forecast_postings(past, past.sum(axis=0), AHEAD, method)),
        error(lambda past: past[:, -3:].mean(axis=1, keepdims=True)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--choose", action="store_true")
    arguments = parser.parse_args()
    demands = {name: read_demand(arguments.folder / file) for name, file in FILES.items()}
    if arguments.choose:
        earlier = [demand[:, : TEST_ORIGINS.start] for demand in demands.values()]
        ratios = {m: np.mean([np.divide(*errors(past, EARLIER_ORIGINS, m)) for past in earlier]) for m in CANDIDATES}
        for method in sorted(ratios, key=lambda method: ratios[method])[:10]:
            print(f"{ratios[method]:.4f} of the naive error: {method}")
        return
    for name, demand in demands.items():
        ours, naive = errors(demand, TEST_ORIGINS)
        print(f"{name:10}  error {ours:7.2f}  naive {naive:7.2f}  {1 - ours / naive:.1%} lower")


if __name__ == "__main__":
    main()
