"""Reading and normalising against the baseline, in characters of description for each CPU second.

python -m benchmarks.reading POSTINGS.parquet [ROWS]

Rows from all over the file are saved in each format. Each is read in a new process, so that no format gains from
the values that another has parsed. Finding the pieces is timed too, and loading the field tables is not.
"""

import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pyarrow.parquet as pq

from skilltide_core.postings.documents import read_documents
from skilltide_core.postings.files import open_files, read_options

_WARM_UP = {"description": "<p>熟悉SQL</p>", "company": "星河", "city": "北京", "industry": "互联网", "salary": "8k"}


def seconds_to_read(path: Path) -> float:
    options = read_options()
    read_documents([_WARM_UP], "", [1], options)
    began = time.process_time()
    (file,) = open_files([path], options)
    for piece in file.pieces():
        for _ in piece.read():
            pass
    return time.process_time() - began


def main(postings: Path, rows: int) -> None:
    from benchmarks.baseline import baseline_speed

    table = pq.read_table(postings)
    frame = table.take(list(range(0, len(table), max(1, len(table) // rows)))).to_pandas()
    texts = frame["description"].dropna().tolist()
    characters = sum(map(len, texts))
    baseline = baseline_speed(texts[:: max(1, characters // 300_000)])
    print(f"{len(frame):,} rows, {characters:,} characters. Baseline: {baseline:,.0f} characters a CPU second.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        frame.to_parquet(folder / "postings.parquet")
        frame.to_csv(folder / "gbk.csv", index=False, encoding="gb18030")
        frame.to_json(folder / "postings.jsonl", orient="records", lines=True, force_ascii=False)
        for path in sorted(folder.iterdir()):
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                speed = characters / process.submit(seconds_to_read, path).result()
            print(f"{path.name:<18}{speed:>12,.0f}{speed / baseline:>7.1f} times the baseline")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 30_000)
