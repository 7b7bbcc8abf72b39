"""Trains the shipped profile tagger: python -m benchmarks.profile_training DATA TEACHER_FOLDER OUTPUT_FOLDER

It is a `cnn` that learns from Resume NER and the model-written profiles, from copies of both with other mentions in
place of their own, and from a teacher's labels of more such copies. The teacher is a `bert-bilstm-crf` trained on
Resume NER, and so knows only its eight types.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import torch

from benchmarks.added_labels import profile_labels
from ner import crf
from ner.labels import read_labels
from ner.labels.checks import count_types
from ner.labels.sentences import LabelledSentence, labelled_sentences
from ner.sentences import as_sentences
from ner.training.distillation import load_teacher, vote, with_spans
from ner.training.examples import targets_of
from ner.training.loop import Job
from ner.training.student import train_student
from ner.training.swaps import swapped, swapped_copies
from ner.training.terms import gather_phrases, lexicon_and_examples

#: Resume NER is real text, and so gets more copies than the model-written profiles do.
REAL_COPIES, WRITTEN_COPIES, TAUGHT_COPIES, TAUGHT_EPOCHS = 12, 4, 5, 4
_EMPLOYER = re.compile("[\u4e00-\u9fff]{2}[\u4e00-\u9fff()]{0,22}")


def outside_mentions(data: Path, written: Sequence[LabelledSentence], job: Job) -> dict[str, list[str]]:
    """Those of the model-written profiles, with their names recombined and with real employers."""
    mentions = defaultdict(list)
    for string, spans, _ in written:
        for start, end, kind in spans:
            mentions[kind].append(string[start:end])
    names = job.random.choice([name for name in mentions["NAME"] if 2 <= len(name) <= 3], (20_000, 3))
    mentions["NAME"] = [first[0] + middle[1:-1] + last[-1] for first, middle, last in names]
    employers = pq.read_table(data / "postings.parquet", columns=["company"])[0].drop_null().unique().to_pylist()
    mentions["ORG"] = 4 * mentions["ORG"] + [s[1:] for s in as_sentences(employers) if _EMPLOYER.fullmatch(s[1:])]
    return mentions


def taught(job: Job, teacher: Path, sentences: Sequence[LabelledSentence]) -> np.ndarray:
    """The teacher's targets, with a column for each of the student's types."""
    tagger = load_teacher(teacher, "cpu")
    own = vote(job, [sentence.string for sentence in sentences], {tagger: 1})
    targets = np.zeros((len(own), crf.TAGS + len(job.types)), own.dtype)
    targets[:, [*range(crf.TAGS), *(crf.TAGS + job.types.index(kind) for kind in tagger.types)]] = own
    return targets


def train_profile(data: Path, teacher: Path, output: Path) -> None:
    torch.manual_seed(0)
    resumes = read_labels(data / "ner/resume/train.char.bmes")
    labelled = [*resumes, *profile_labels("train")]
    job = Job(list(count_types(labelled)), "cpu", np.random.default_rng(0), typed=True, threshold=0.5)
    sentences = labelled_sentences(labelled)
    real, written = ([s for s in sentences if (s.text < len(resumes)) == is_real] for is_real in (True, False))
    outside = outside_mentions(data, written, job)

    known = set(count_types(resumes))
    asked = [swapped(copy, outside, job.random) for copy in swapped_copies(real, TAUGHT_COPIES, job.random)]
    asked = [s for s in {s.string: s for s in asked + written}.values() if {kind for *_, kind in s.spans} <= known]
    answers = taught(job, teacher, asked)
    asked = with_spans([s.string for s in asked], np.array([s.text for s in asked]), answers)

    copies = swapped_copies(real, REAL_COPIES, job.random) + swapped_copies(written, WRITTEN_COPIES, job.random)
    names = {"NAME": outside["NAME"]}
    given = sentences + [swapped(copy, names, job.random) for copy in copies]
    targets = np.concatenate([targets_of(given, job.types), answers])
    lexicon, examples = lexicon_and_examples(given + asked, targets, gather_phrases((), ()))
    again = job.shuffled(np.arange(len(given), len(examples)), TAUGHT_EPOCHS)
    train_student(job, lexicon, examples, job.random.permutation(np.append(np.arange(len(given)), again)), output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "teacher", "output"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    train_profile(given.data, given.teacher, given.output)


if __name__ == "__main__":
    main()
