"""Every command, Python function and Spark step on a small and a large input: python -m benchmarks.interfaces SOURCE

SOURCE is a folder left by `python -m benchmarks.pipeline --keep`, which is only read, or POSTINGS.parquet, from which
two warehouses are built first. Each entry is a process of its own, timed once from its start.
"""

import argparse
import re
import shlex
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory
from threading import Thread
from typing import NamedTuple

import orjson
import pandas as pd

import skilltide
from benchmarks import crawler
from benchmarks.market import Market, write
from benchmarks.processes import Cost, cost_of, measure
from skilltide.cli import app
from skilltide.loading import STEPS
from skilltide_core.warehouse.warehouse import Warehouse

SIZES = ("small", "large")
#: How much of each input there is in the two folders where the entries run.
AMOUNTS = {
    "warehouse": (131_000, 1_300_000),
    "postings.csv": (1000, 10_000),
    "labels.jsonl": (20, 200),
    "resumes": (20, 200),
    "site.yaml": (100, 1000),
}
_SOURCE = "boss"


class Series(NamedTuple):
    #: The input that is small or large. Some entries have none.
    input: str | None
    #: A line for each: the arguments of `skilltide`, or a call of one of its functions.
    entries: str
    #: Whether each works on what the one before it left.
    in_order: bool = False
    #: Those that it is timed on, unless --size names one.
    sizes: tuple[str, ...] = SIZES

    def lines(self, pattern: str = "") -> list[str]:
        lines = [line.strip() for line in self.entries.strip().splitlines()]
        found = [line for line in lines if re.search(pattern, line)]
        return lines[: lines.index(found[-1]) + 1] if found and self.in_order else found


SERIES = (
    Series(
        None,
        """
        --help
        extract 熟悉Java和MySQL
        classify 会计
        occupations()
        groups
        groups()
        read_resume("resume.txt")
        preview_crawl("site.yaml")
        """,
        sizes=("small",),
    ),
    Series(
        "warehouse",
        """
        status
        status()
        top
        top()
        trend Java
        trend("Java")
        compare 北京 上海
        compare("北京", "上海")
        longtail --by city
        longtail(by="city")
        related Python
        related("Python")
        emerging
        emerging()
        premium Python
        premium("Python", month=2024)
        forecast Java
        forecast("Java")
        examples Java
        examples("Java")
        aliases
        aliases()
        sql "SELECT city, avg(salary_min) FROM postings GROUP BY 1"
        sql("SELECT city, avg(salary_min) FROM postings GROUP BY 1")
        match resume.txt
        match("resume.txt")
        skill_gaps("resume.txt")
        export postings --groups -o out.parquet
        export postings --groups --month 2024-06 -o out.csv
        export postings --groups --month 2024-06 -o out.xlsx
        export postings --groups --month 2024-06 -o out.dta
        export("panel", "out.dta", by="firm", period="year", skill="ai_skills")
        report
        report("out.html", city="深圳", month=2024)
        """,
    ),
    Series(
        "postings.csv",
        """
        inspect postings.csv
        inspect("postings.csv")
        extract --input postings.csv
        extract(Path("texts.txt").read_text().splitlines())
        classify --input postings.csv
        classify(Path("postings.csv"))
        review --input postings.csv --output review.jsonl
        review("postings.csv")
        """,
    ),
    Series(
        "labels.jsonl",
        """
        check_labels("labels.jsonl")
        evaluate --input labels.jsonl
        evaluate("labels.jsonl")
        train --train labels.jsonl --epochs 1 --output tagger
        train("labels.jsonl", "crf", model="crf", epochs=10)
        cross_validate("labels.jsonl", 2, model="crf", epochs=10)
        train_classifier("labels.jsonl", "classifier")
        """,
    ),
    Series("resumes", 'match_resumes("resumes", text="Java开发工程师，熟悉MySQL")'),
    Series(
        "site.yaml",
        """
        crawl site.yaml --output a.jsonl --state a.state
        crawl("site.yaml", output="b.jsonl", state="b.state")
        """,
    ),
    Series(
        "postings.csv",
        """
        step ingest postings.csv --run first --warehouse a
        step annotate --run first --warehouse a
        step deduplicate --run first --warehouse a
        step aggregate --run first --warehouse a
        step check --run first --warehouse a
        step("check", "first", warehouse="a")
        step publish --run first --warehouse a
        """,
        in_order=True,
    ),
    # These commands only call the functions, and Spark's start is most of either, so each form gets one size.
    Series(
        "postings.csv",
        f"""
        run postings.csv --warehouse b
        forget --source {_SOURCE} --warehouse b
        rollback --warehouse b
        maintain --warehouse b
        """,
        in_order=True,
        sizes=("large",),
    ),
    Series(
        "postings.csv",
        f"""
        run("postings.csv", warehouse="c")
        forget(source="{_SOURCE}", warehouse="c")
        rollback(warehouse="c")
        maintain(warehouse="c")
        """,
        in_order=True,
        sizes=("small",),
    ),
)


def untimed() -> list[str]:
    """How an entry would begin, for each command, step and public function that has none."""
    wanted = [
        *(f"{command.name or getattr(command.callback, '__name__', '')} " for command in app.registered_commands),
        *(f"step {name} " for name in STEPS),
        *(f"{name}(" for name in vars(skilltide)["__all__"] if name.islower()),
    ]
    lines = [f"{line} " for series in SERIES for line in series.lines()]
    return [start.strip() for start in wanted if not any(line.startswith(start) for line in lines)]


def build(real: Path, folder: Path, scale: float) -> Path:
    """The part of what `benchmarks.pipeline` leaves that is needed here."""
    market = Market(real, 0)
    for size, postings in zip(SIZES, AMOUNTS["warehouse"], strict=True):
        write(market.first(round(postings * scale)).backfill(), folder / f"{size}.csv")
        measure("run", folder / f"{size}.csv", "--warehouse", folder / size)
    return folder


def prepare(folder: Path, kept: Path, amounts: dict[str, int], listener: socket.socket) -> None:
    """Write the files that the entries name, and serve a job board."""
    folder.mkdir()
    (folder / "warehouse").symlink_to((kept / folder.name).resolve())
    postings = pd.read_csv(kept / "large.csv", dtype=str, nrows=amounts["postings.csv"])
    postings.loc[::10, "site"] = _SOURCE
    postings.to_csv(folder / "postings.csv", index=False)
    texts = postings["description"].dropna().tolist()
    (folder / "texts.txt").write_text("\n".join(" ".join(text.split()) for text in texts), encoding="utf-8")
    (folder / "labels.jsonl").write_bytes(b"\n".join(map(orjson.dumps, _labelled(texts[: amounts["labels.jsonl"]]))))

    pairs = Path(__file__).with_name("matching_pairs.jsonl").read_bytes().splitlines()
    (folder / "resumes").mkdir()
    for number, pair in enumerate(islice(cycle(pairs), amounts["resumes"])):
        (folder / f"resumes/{number}.txt").write_text(orjson.loads(pair)["resume"], encoding="utf-8")
    (folder / "resume.txt").symlink_to("resumes/0.txt")

    Thread(target=crawler.serve, args=(listener, texts, amounts["site.yaml"]), daemon=True).start()
    site = {
        "name": "benchmark",
        "start_urls": [f"http://127.0.0.1:{listener.getsockname()[1]}/list/0"],
        "list": {"link": {"css": "a.job"}, "next": {"css": "a.next"}},
        "posting": {"fields": {name: {"css": f".{name}"} for name in crawler.FIELDS}},
        "settings": crawler.UNTHROTTLED,
    }
    (folder / "site.yaml").write_bytes(orjson.dumps(site))


def _labelled(texts: list[str]) -> Iterator[dict[str, object]]:
    """By the shipped models, since only the time to learn them matters."""
    mentions = skilltide.extract(texts)
    for number, (text, category) in enumerate(zip(texts, skilltide.classify(texts)["occupation"], strict=True)):
        spans = mentions.loc[mentions["id"] == number, ["start", "end", "type"]].to_numpy().tolist()
        yield {"description": text, "spans": spans, "category": category}


def cost_in(folder: Path, line: str) -> Cost | None:
    """None if it fails, so that one fault does not cost the other figures."""
    try:
        if re.match(r"\w+\(", line):
            return cost_of(
                [sys.executable, "-c", f"import skilltide; from pathlib import Path; skilltide.{line}"], folder
            )
        return measure(*shlex.split(line), folder=folder)
    except CalledProcessError as error:
        print(error, *error.__notes__, sep="\n", file=sys.stderr)
        return None


def print_table(folders: dict[Path, dict[str, int]], pattern: str) -> int:
    """Returns how many runs failed."""
    columns = ["Entry", "Input", *(f"{f.name.title()}: {unit}" for f in folders for unit in ("s", "CPU s", "GB"))]
    print(f"| {' | '.join(columns)} |\n|---|---|{'--:|' * (len(columns) - 2)}")
    failed = 0
    for series in SERIES:
        chosen = [folder for folder in folders if folder.name in series.sizes or len(folders) == 1]
        amounts = " and ".join(f"{folders[folder][series.input]:,}" for folder in chosen if series.input)
        for line in series.lines(pattern):
            costs = {folder: cost_in(folder, line) for folder in chosen}
            cells = [f"`{line}`", f"{series.input}: {amounts}" if series.input else ""]
            for folder in folders:
                cost = costs.get(folder)
                cells += [f"{figure:.2f}" for figure in cost] if cost else ["failed" if folder in costs else ""] * 3
            print(f"| {' | '.join(cells)} |", flush=True)
            failed += list(costs.values()).count(None)
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="Only entries that match, and those they need.")
    parser.add_argument("--size", choices=SIZES, help="Time every entry on this size alone.")
    parser.add_argument("--scale", type=float, default=1, help="Multiplies the size of every input that is made.")
    given = parser.parse_args()
    if missing := untimed():
        sys.exit(f"These have no entry in SERIES: {', '.join(missing)}")
    with TemporaryDirectory() as scratch, TemporaryDirectory() as built, ExitStack() as listeners:
        kept = given.source if given.source.is_dir() else build(given.source, Path(built), given.scale)
        folders = {}
        for size in [given.size] if given.size else SIZES:
            amounts = {name: max(round(both[SIZES.index(size)] * given.scale), 10) for name, both in AMOUNTS.items()}
            amounts["warehouse"] = Warehouse(kept / size).require_published().postings
            listener = listeners.enter_context(socket.create_server(("127.0.0.1", 0)))
            prepare(Path(scratch, size), kept, amounts, listener)
            folders[Path(scratch, size)] = amounts
        if failed := print_table(folders, given.only):
            sys.exit(f"{failed} runs failed.")


if __name__ == "__main__":
    main()
