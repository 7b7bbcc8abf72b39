"""Models label unlabelled sentences for a student."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from ner import crf
from ner.arrays import by_budget, code_points, lengths_of, offsets_of
from ner.features import lower
from ner.folder import read_card, read_weights
from ner.lexicon import Lexicon
from ner.networks.bert import BertEngine
from ner.tagging import Tagger, tag_marginals
from ner.training.examples import LabelledSentence
from ner.training.loop import has_bfloat16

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


def vote(strings: Sequence[str], voters: Mapping[Tagger, float]) -> np.ndarray:
    """The probability of each tag and type at each character, from the voters' scores in the shares given."""
    targets = []
    parts = by_budget(lengths_of(strings), _REPORT_CHARACTERS)
    for done, part in enumerate(parts, 1):
        some = strings[part]
        scores = np.sum([share * np.hstack([s for _, s in voter.scored(some)]) for voter, share in voters.items()], 0)
        tags = tag_marginals(lower(code_points("".join(some))), lengths_of(some), scores)
        types = torch.from_numpy(scores[crf.TAGS :]).softmax(0).numpy() * (1 - tags[crf.OUTSIDE])
        targets.append(np.vstack([tags, types]).T.astype(np.float16))
        log.info("  %d%% labelled", 100 * done // len(parts))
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
