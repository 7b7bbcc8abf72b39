"""Two backfills, the queries, nights on top and a row-wise peer: python -m benchmarks.pipeline POSTINGS.parquet"""

import argparse
import math
import random
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

import skilltide
from benchmarks.baseline import baseline_speed
from benchmarks.market import Market, write
from benchmarks.processes import Cost, measure
from benchmarks.row_wise import seconds_taken

SMALL_POSTINGS, NIGHT_POSTINGS, PEER_POSTINGS = 131_000, 30_000, 3_000
NIGHTS: dict[str, dict[str, float]] = {
    "all new": {"again": 0},
    "30% seen lately": {},
    "30% from any month": {"mean_days": math.inf},
}
QUERIES = (
    "top",
    "top --city 北京",
    "top --occupation software --from 2024",
    "trend Java",
    "trend Java --city 北京",
    "compare 北京 上海",
    "compare 2023 2024",
    "compare 制造业 金融业",
    "compare 2023 2024 --city 北京",
    "longtail",
    "longtail --by city",
    "longtail --by industry --city 深圳",
    "longtail --by city --month 2024Q4",
    # The counts cannot answer these, so they read single postings.
    "trend ai_skills",
    "top --province 广东",
    "compare 广东 浙江",
    "top --groups",
)


def show(name: str, cost: Cost, remark: str = "") -> None:
    figures = f"{cost.seconds:8.2f} s{cost.cpu_seconds:8.1f} CPU s{cost.peak_gigabytes:6.1f} GB"
    print(f"{name:<40}{figures}  {remark}", flush=True)


def load(name: str, file: Path, warehouse: Path) -> Cost:
    cost = measure("run", file, "--warehouse", warehouse)
    show(name, cost, str(skilltide.status(warehouse=warehouse).runs[-1].timings))
    return cost


def describe(warehouse: Path) -> None:
    query = """SELECT count(DISTINCT month) AS months, count(DISTINCT city) AS cities, count(duplicate_of) AS reposts,
                      count(DISTINCT company_key) AS employers, (SELECT count(*) FROM posting_skills) AS mentions,
                      (SELECT count(DISTINCT skill) FROM skill_counts) AS skills FROM postings"""
    size = sum(path.stat().st_size for path in warehouse.rglob("*.parquet"))
    print(f"  {skilltide.sql(query, warehouse=warehouse).to_dict('records')[0]}, {size / 1e9:.2f} GB on disk")


def run_all(real: Path, postings: int, peer: Path | None, folder: Path) -> None:
    market = Market(real, postings)
    sizes = {"small": SMALL_POSTINGS, "large": postings, "peer": PEER_POSTINGS}
    characters = {name: write(market.first(size).backfill(), folder / f"{name}.csv") for name, size in sizes.items()}
    nights = {name: folder / f"night-{number}.csv" for number, name in enumerate(NIGHTS)}
    for number, (name, file) in enumerate(nights.items()):
        write(market.night(number, NIGHT_POSTINGS, **NIGHTS[name]), file)
    del market

    texts = random.Random(0).sample(pq.read_table(real, columns=["description"])[0].drop_null().to_pylist(), 600)
    baselines, costs = [baseline_speed(texts)], {}
    for name in ("small", "large"):
        costs[name] = load(f"run, {sizes[name]:,} postings", folder / f"{name}.csv", folder / name)
        describe(folder / name)
        baselines.append(baseline_speed(texts))
    print(f"The baseline: {', '.join(f'{speed:,.0f}' for speed in baselines)} characters for each CPU second")
    for name, cost in costs.items():
        speed = characters[name] / cost.cpu_seconds
        print(f"{name}: {characters[name]:,} characters, {speed / mean(baselines):.2f} x the baseline")
    print(f"The large run takes {costs['large'].seconds / costs['small'].seconds:.2f} x as long as the small")

    for query in QUERIES:
        show(query, sorted(measure(*query.split(), "--warehouse", folder / "large") for _ in range(3))[1])

    alone = load("a night, alone", nights["all new"], folder / "empty")
    for name, file in nights.items():
        print(f"  {load(f'a night on top, {name}', file, folder / 'large').seconds / alone.seconds:.2f} x as long")

    if peer:
        seconds = seconds_taken(folder / "peer.csv", peer)
        print(f"Row-wise, {PEER_POSTINGS:,} postings: {seconds:.1f} s without start-up")
        for name, cost in costs.items():
            print(f"{name}: {characters[name] / cost.seconds / (characters['peer'] / seconds):.1f} x as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--postings", type=int, default=1_300_000, help="In the large backfill.")
    parser.add_argument("--peer", type=Path, help="A folder from `skilltide train --model bilstm-crf-features`.")
    parser.add_argument("--keep", type=Path, help="A new folder in which to leave the files and the warehouses.")
    given = parser.parse_args()
    if given.keep:
        given.keep.mkdir(parents=True)
    with TemporaryDirectory() as scratch:
        run_all(given.file, given.postings, given.peer, given.keep or Path(scratch))


if __name__ == "__main__":
    main()
