"""A teacher and a first student label the sentences that the student is unsure of."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from ner import crf
from ner.arrays import by_budget, lengths_of, offsets_of
from ner.folder import read_card, read_weights
from ner.lexicon import Lexicon
from ner.networks.bert import BertEngine
from ner.tagging import Tagger, tag_marginals
from ner.training.examples import LabelledSentence
from ner.training.loop import has_bfloat16

#: The student's share in the vote. It errs in other places than the teacher does, so the two beat either.
STUDENT_SHARE = 0.3
_REPORT_CHARACTERS = 250_000
log = logging.getLogger("skilltide")


def load_teacher(folder: Path, device: str) -> Tagger:
    """Set for throughput, at the price of last digits that vary with the batch."""
    card = read_card(folder)
    weights = read_weights(folder, card)
    engine = BertEngine(folder, card, weights, device, torch.get_num_threads())
    if device == "cpu":
        engine.budget = 2048
        engine.network.to(torch.bfloat16 if has_bfloat16(device) else torch.float32)
    return Tagger(card, Lexicon.from_weights(weights), engine)


def soft_targets(strings: Sequence[str], teacher: Tagger, student: Tagger) -> np.ndarray:
    """The probability of each tag and type at each character, by the two models' joint vote."""
    targets = []
    parts = by_budget(lengths_of(strings), _REPORT_CHARACTERS)
    for done, part in enumerate(parts, 1):
        taught = np.concatenate([scores for _, scores in teacher.scored(strings[part])], axis=1)
        targets.append(vote(strings[part], taught, student))
        log.info("  %d%% labelled", 100 * done // len(parts))
    return np.concatenate(targets)


def vote(strings: Sequence[str], taught: np.ndarray, student: Tagger) -> np.ndarray:
    targets, first = [], 0
    for batch, own in student.scored(strings):
        scores = STUDENT_SHARE * own + (1 - STUDENT_SHARE) * taught[:, first : first + own.shape[1]]
        tags = tag_marginals(batch, scores)
        types = torch.from_numpy(scores[crf.TAGS :]).softmax(0).numpy() * (1 - tags[crf.OUTSIDE])
        targets.append(np.vstack([tags, types]).T.astype(np.float16))
        first += own.shape[1]
    return np.concatenate(targets)


def with_spans(strings: Sequence[str], texts: np.ndarray, targets: np.ndarray) -> list[LabelledSentence]:
    """The sentences with their likely spans, untyped, for the lexicon to count."""
    offsets = offsets_of(lengths_of(strings))
    starts, ends, _ = crf.likely_spans(targets[:, : crf.TAGS].T.astype(np.float32), 0.5)
    owners = np.searchsorted(offsets, starts, "right") - 1
    sentences = [LabelledSentence(string, [], text) for string, text in zip(strings, texts.tolist(), strict=True)]
    for owner, start, end in zip(owners, starts - offsets[owners], ends - offsets[owners], strict=True):
        sentences[owner].spans.append((int(start), int(end), ""))
    return sentences
