"""Writes our model-labelled sets as JSON Lines: python -m benchmarks.added_labels DATA OUTPUT_FOLDER

`labels/skills.tsv` has no text, since the postings are not ours to republish. Each line is the hash of one of their
sentences and then its spans. The profiles are model-written, with their spans inline as ⟦TYPE text⟧.
"""

import argparse
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson
import xxhash

from ner.labels import Labelled
from ner.markup import readable_text
from ner.sentences import read_headings, split_sentences
from skilltide_core.postings.files import read_options, read_texts

LABELS = Path(__file__).with_name("labels")
TYPES = {"t": "tool", "e": "expertise", "f": "soft", "c": "certificate", "l": "language"}


def sentence_key(sentence: str) -> str:
    return xxhash.xxh3_64_hexdigest(sentence.encode())[:12]


def skill_labels(postings: Path) -> Iterator[Labelled]:
    """Each labelled sentence, under a heading of its section."""
    waiting = dict(line.split("\t") for line in (LABELS / "skills.tsv").read_text().splitlines())
    leads = [f"{headings[0]}:\n" if headings else "" for headings in read_headings()]
    for _, texts in read_texts(postings, read_options()):
        for sentence in split_sentences([readable_text(text) for text in texts]).strings:
            if (spans := waiting.pop(sentence_key(sentence), None)) is not None:
                lead = leads[ord(sentence[0])]
                found = re.findall(r"(\d+)-(\d+)(\w)", spans)
                yield Labelled(
                    lead + sentence[1:], [(len(lead) + int(a), len(lead) + int(b), TYPES[k]) for a, b, k in found]
                )
    if waiting:
        print(f"{len(waiting):,} labelled sentences are not in {postings}.")


def profile_labels(part: str) -> Iterator[Labelled]:
    for line in (LABELS / f"profiles_{part}.txt").read_text(encoding="utf-8").splitlines():
        text, *rest = re.split(r"⟦(\w+) (.+?)⟧", line.replace("⏎", "\n"))
        spans = []
        for kind, inside, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            spans.append((len(text), len(text) + len(inside), kind))
            text += inside + after
        yield Labelled(text, spans)


def write(path: Path, labelled: Iterable[Labelled]) -> None:
    path.write_bytes(b"".join(orjson.dumps({"description": text, "spans": spans}) + b"\n" for text, spans in labelled))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    given = parser.parse_args()
    given.output.mkdir(parents=True, exist_ok=True)
    for part in ("train", "test"):
        write(given.output / f"profiles_{part}.jsonl", profile_labels(part))
    write(given.output / "skills.jsonl", skill_labels(given.data / "postings.parquet"))


if __name__ == "__main__":
    main()
