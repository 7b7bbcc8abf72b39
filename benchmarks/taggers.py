"""Every method, trained and scored: python -m benchmarks.taggers DATA WORK_FOLDER [--only TABLE ...]

It prints the tables of docs/methods.md. Models and scores stay in WORK_FOLDER, so a stopped run carries on.
"""

import argparse
import json
import logging
import random
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import mean
from typing import Any

import torch

from benchmarks.baseline import baseline_speed
from ner.folder import CARD, PROFILE, SHIPPED
from ner.labels import Labelled, read_labels
from ner.methods import Plan
from ner.networks.published import MEMBERS
from ner.scoring import score_spans
from ner.tagging import load_tagger, tagger_id
from ner.training.recipes import train
from skilltide_core.postings.files import read_options, read_texts

FEATURES = "bilstm-crf-features"
#: A method, the parts switched off, and the percentage of the training postings.
SKILL_RUNS = [
    ("cnn", "", 100),
    ("crf", "words,pos", 100),
    ("crf", "", 100),
    *((method, "cbow", 100) for method in ("lstm-crf", "gru-crf", "bilstm-crf")),
    ("idcnn-crf", "cbow", 100),
    (FEATURES, "cbow", 100),
    *((method, without, share) for method, without in ((FEATURES, "cbow"), ("cnn", "")) for share in (75, 50, 25)),
    *((FEATURES, f"cbow,{part}", 50) for part in ("seg", "pos", "con", "join")),
    # These are slow to train on all the labels, and are meant for few.
    ("bilstm-crf", "cbow", 25),
    ("bilstm-crf", "", 25),
    ("tri-training", "cbow", 25),
    ("bert-bilstm-crf", "fine-tuning", 25),
]
SEEDS = (0, 1, 2)


@dataclass
class Bench:
    """One labelled set to score on."""

    folder: Path
    held_out: list[Labelled]

    @cached_property
    def texts(self) -> list[str]:
        return [text for text, _ in self.held_out]

    def trained(
        self,
        method: str,
        without: str,
        labelled: Sequence[Labelled],
        unlabelled: Iterable[Sequence[str]] = (),
        seed: int = 0,
    ) -> dict[str, Any]:
        name = "_".join([method, without or "whole", str(len(labelled)), str(seed)])
        plan = Plan(method, self.folder / name, seed=seed, without=frozenset(filter(None, without.split(","))))
        clock = self.folder / f"{name}.seconds"
        if not (clock.exists() and (plan.output / CARD).exists()):
            began = time.process_time()
            train(plan, labelled, self.held_out, unlabelled if plan.reads_unlabelled else ())
            clock.write_text(str(time.process_time() - began))
        return self.scored(plan.output) | {"minutes": float(clock.read_text()) / 60}

    def scored(self, model: Path) -> dict[str, Any]:
        saved = self.folder / f"{tagger_id(model, 'cpu')}.json"
        if not saved.exists():
            tagger = load_tagger(model, "cpu")
            tagger.tag(["预热"])
            began = time.process_time()
            spans = tagger.tag(self.texts)
            speed = sum(map(len, self.texts)) / (time.process_time() - began)
            places, typed, _ = score_spans(self.held_out, spans)
            figures = {"places": places[:3], "typed": typed[:3], "speed": speed / baseline_speed(self.texts)}
            self.folder.mkdir(parents=True, exist_ok=True)
            saved.write_text(json.dumps(figures))
        return dict(json.loads(saved.read_text()))


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|" + "---|" * len(names))


def costs(figures: dict[str, Any]) -> tuple[str, str]:
    return f"{figures['speed']:.2g}", f"{figures['minutes']:.1f}" if "minutes" in figures else ""


def skills(data: Path, work: Path) -> None:
    bench = Bench(work / "skills", read_labels(data / "labels/dev.jsonl"))
    labelled = read_labels(data / "labels/train.jsonl")
    random.Random(0).shuffle(labelled)
    header("Method", "Without", "Labels", "Precision", "Recall", "F1", "F1 with type", "Speed", "Training minutes")
    figures = bench.scored(SHIPPED)
    row("The shipped tagger", "", "", *figures["places"], figures["typed"][2], *costs(figures))
    for method, without, share in SKILL_RUNS:
        wanted = method == "tri-training" or (method, without) == ("bilstm-crf", "")
        unlabelled = (texts for _, texts in read_texts(data / "postings.parquet", read_options())) if wanted else ()
        figures = bench.trained(method, without, labelled[: len(labelled) * share // 100], unlabelled)
        row(f"`{method}`", without, f"{share}%", *figures["places"], figures["typed"][2], *costs(figures))


def _resume(data: Path, work: Path) -> tuple[Bench, list[Labelled]]:
    held_out, labelled = (read_labels(data / f"ner/resume/{part}.char.bmes") for part in ("test", "train"))
    return Bench(work / "resume", held_out), labelled


def resume(data: Path, work: Path) -> None:
    bench, labelled = _resume(data, work)
    header("Method", "Precision", "Recall", "F1", "Speed", "Training minutes")
    for method in ("crf", "bert-bilstm-crf"):
        figures = bench.trained(method, "", labelled)
        row(f"`{method}`", *figures["typed"], *costs(figures))
    figures = bench.scored(PROFILE)
    row("The shipped profile tagger", *figures["typed"], *costs(figures))


def tri_training(data: Path, work: Path) -> None:
    """Of the training set, 20% keeps its labels and another 60% loses them. Each seed draws anew."""
    bench, every = _resume(data, work)
    header("Method", *(f"Seed {seed}" for seed in SEEDS), "Mean")
    for method in (*MEMBERS, "tri-training"):
        scores = []
        for seed in SEEDS:
            drawn, fifth = random.Random(seed).sample(every, len(every)), len(every) // 5
            unlabelled = [[text for text, _ in drawn[fifth : 4 * fifth]]]
            scores.append(bench.trained(method, "cbow", drawn[:fifth], unlabelled, seed)["typed"][2])
        row(f"`{method}`", *scores, mean(scores))


TABLES = {"skills": skills, "resume": resume, "tri-training": tri_training}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(TABLES), default=list(TABLES))
    given = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("skilltide").setLevel(logging.INFO)
    torch.set_num_threads(1)
    for table in given.only:
        TABLES[table](given.data, given.work)


if __name__ == "__main__":
    main()
