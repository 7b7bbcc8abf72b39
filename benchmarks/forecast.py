"""Forecast error on Job-SDF's monthly skill demand, beside the mean of the last three months.

python -m benchmarks.forecast DIR              origins after months 30 to 33
python -m benchmarks.forecast DIR --earlier    origins whose targets end by month 30: try changes on these alone
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from skilltide.analyses.smoothing import forecast_postings

FILES = {"market": "r0.parquet", "region": "region.parquet", "occupation": "r1.parquet"}
AHEAD = 3
TEST_ORIGINS = range(30, 34)
EARLIER_ORIGINS = range(13, TEST_ORIGINS.start - AHEAD + 1)


def read_demand(path: Path) -> np.ndarray:
    """A row for each series and a column for each month."""
    table = pq.read_table(path)
    return np.column_stack([table[name] for name in sorted(table.column_names) if name[:4].isdigit()]).astype(float)


def errors(demand: np.ndarray, origin: int) -> tuple[float, float]:
    """The mean absolute error of our forecast, and of the last three months' mean."""
    past, future = demand[:, :origin], demand[:, origin : origin + AHEAD]
    ours, naive = forecast_postings(past, past.sum(axis=0), AHEAD), past[:, -3:].mean(axis=1, keepdims=True)
    return float(np.abs(ours - future).mean()), float(np.abs(naive - future).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--earlier", action="store_true")
    arguments = parser.parse_args()
    origins = EARLIER_ORIGINS if arguments.earlier else TEST_ORIGINS
    for name, file in FILES.items():
        demand = read_demand(arguments.folder / file)
        ours, naive = np.mean([errors(demand, origin) for origin in origins], axis=0)
        print(f"{name:10}  error {ours:7.2f}  naive {naive:7.2f}  ratio {ours / naive:.3f}")


if __name__ == "__main__":
    main()
