"""A backfill, the queries and a night on top: python -m benchmarks.pipeline POSTINGS.parquet [--warehouse DIR]"""

import argparse
import random
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

import skilltide
from benchmarks.baseline import baseline_speed
from benchmarks.processes import Cost, measure
from skilltide import fictional

NIGHT_POSTINGS = 1000
QUERIES = (
    ("--help",),
    ("extract", "熟悉Java"),
    ("top",),
    ("top", "--city", "深圳"),
    ("trend", "Java"),
    ("compare", "北京", "上海"),
    ("longtail", "--by", "industry"),
    ("related", "Python"),
    ("emerging",),
    ("premium", "Python"),
    ("forecast", "Java"),
)


def night(warehouse: Path) -> list[dict[str, str]]:
    """New postings by known employers, in the month that has most: each text is made of two other real ones."""
    query = """SELECT title, company, city, description, (SELECT mode(month) FROM postings) || '-15' AS posted_on
               FROM postings WHERE description IS NOT NULL AND company IS NOT NULL AND city IS NOT NULL
               ORDER BY posting_id"""
    rows = skilltide.sql(f"{query} LIMIT {3 * NIGHT_POSTINGS}", warehouse=warehouse).to_dict("records")
    return [
        row | {"description": one["description"][:200] + other["description"][-200:]}
        for row, one, other in zip(rows[::3], rows[1::3], rows[2::3], strict=True)
    ]


def show(name: str, cost: Cost, remark: str = "") -> None:
    print(
        f"{name:<28}{cost.seconds:8.2f} s{cost.cpu_seconds:8.1f} CPU s{cost.peak_gigabytes:6.1f} GB  {remark}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--warehouse", type=Path, help="A new folder in which to keep the tables.")
    given = parser.parse_args()
    texts = pq.read_table(given.file, columns=["description"])[0].drop_null().to_pylist()
    characters, baseline = sum(map(len, texts)), baseline_speed(random.Random(0).sample(texts, 600))
    print(f"{len(texts):,} postings, {characters:,} characters; baseline {baseline:,.0f} for each CPU second")
    with TemporaryDirectory() as folder:
        warehouse = given.warehouse or Path(folder, "full")
        backfill = measure("run", given.file, "--warehouse", warehouse)
        show("run", backfill, f"{characters / backfill.cpu_seconds / baseline:.2f} x the baseline")
        print(skilltide.status(warehouse=warehouse).runs[-1].timings)
        for query in QUERIES:
            place = () if query[0] in ("--help", "extract") else ("--warehouse", warehouse)
            show(" ".join(query), min(measure(*query, *place) for _ in range(3)))
        file = fictional.write(night(warehouse), Path(folder, "night.csv"))
        alone = measure("run", file, "--warehouse", Path(folder, "empty"))
        show("a night, alone", alone)
        on_top = measure("run", file, "--warehouse", warehouse)
        show("a night, on top", on_top, f"{on_top.seconds / alone.seconds:.2f} x as long")
        print(skilltide.status(warehouse=warehouse).runs[-1].timings)


if __name__ == "__main__":
    main()
