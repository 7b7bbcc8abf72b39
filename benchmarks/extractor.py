"""The extractor against the baseline: python -m benchmarks.extractor POSTINGS.parquet [--postings N]"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

import orjson
import pyarrow.parquet as pq

from benchmarks.baseline import baseline_speed
from benchmarks.processes import measure
from ner.tagging import load_tagger, model_folder

_BASELINE_POSTINGS = 600


def command_seconds(*arguments: str | Path) -> float:
    """CPU seconds of the whole command, from start-up to the last byte written."""
    return measure("extract", "--device", "cpu", *arguments).cpu_seconds


def tagging_seconds(texts: list[str]) -> float:
    tagger = load_tagger(model_folder(None), "cpu")
    tagger.forget()
    began = time.process_time()
    tagger.tag(texts)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--postings", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    distinct = sorted(set(filter(None, pq.read_table(given.file, columns=["description"])[0].to_pylist())))
    texts = random.Random(0).sample(distinct, min(given.postings, len(distinct)))
    characters = sum(map(len, texts))
    speeds: dict[str, list[float]] = {"baseline": [], "Tagger.tag": [], "skilltide extract --input": []}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "postings.jsonl")
        file.write_bytes(b"\n".join(orjson.dumps({"id": n, "description": text}) for n, text in enumerate(texts)))
        for _ in range(given.rounds):
            speeds["baseline"].append(baseline_speed(texts[:_BASELINE_POSTINGS]))
            speeds["Tagger.tag"].append(characters / tagging_seconds(texts))
            speeds["skilltide extract --input"].append(characters / command_seconds("--input", file))
    print(f"{len(texts):,} distinct postings, {characters:,} characters, median of {given.rounds} rounds")
    baseline = statistics.median(speeds["baseline"])
    for name, rounds in speeds.items():
        speed = statistics.median(rounds)
        print(f"{name:<28}{speed:>10,.0f} characters for each CPU second{speed / baseline:>7.1f} x")
    print(f"skilltide extract TEXT: {command_seconds('熟悉Java'):.2f} CPU seconds")


if __name__ == "__main__":
    main()
