"""Tri-training: three taggers learn from the unlabelled sentences on which the other two agree."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from ner.folder import Card
from ner.labels import Span
from ner.labels.sentences import LabelledSentence
from ner.lexicon import Lexicon
from ner.methods import Plan
from ner.networks.published import MEMBERS
from ner.networks.running import NetworkEngine
from ner.tagging import Tagger
from ner.training.examples import plain_examples
from ner.training.loop import Job
from ner.training.published import EPOCHS, LEAST_CHARACTERS, fit_published, new_network, save_published
from ner.training.unlabelled import Pool

ROUNDS = 3
#: A round is one pass, or with little text as many as make this many characters.
_LEAST_IN_A_ROUND = 600_000
MOST_UNLABELLED_CHARACTERS = 1_500_000
log = logging.getLogger("skilltide")


def tri_train(job: Job, plan: Plan, sentences: Sequence[LabelledSentence], pool: Pool) -> None:
    examples = plain_examples(sentences, job.types, parts_of_speech=False)
    vote: Any = new_network(job, plan, examples, pool)
    strings = sorted(pool.sample(MOST_UNLABELLED_CHARACTERS, job.random), key=len)
    samples = job.random.integers(len(sentences), size=(len(MEMBERS), len(sentences)))

    def learn(member: int, added: list[LabelledSentence], epochs: float | None, usual: int, least: int) -> None:
        log.info("Training %s on its sample and %s agreed sentences", MEMBERS[member], f"{len(added):,}")
        own = plain_examples([*(sentences[at] for at in samples[member]), *added], job.types, parts_of_speech=False)
        fit_published(job, vote.members[member], own, job.order(own.batch.lengths, epochs, usual, least))

    for member in range(len(MEMBERS)):
        learn(member, [], plan.epochs, EPOCHS, LEAST_CHARACTERS)
    # A member's accuracy is taken on the sentences that its sample left out, so that no held-out label is used.
    unseen = [[sentences[at] for at in np.setdiff1d(range(len(sentences)), sample)] for sample in samples]
    for _ in range(ROUNDS):
        found = [_spans(job, member, strings) for member in vote.members]
        for member in range(len(MEMBERS)):
            answers = zip(strings, found[member - 1], found[member - 2], strict=True)
            agreed = [LabelledSentence(text, one, 0) for text, one, other in answers if one == other]
            learn(member, agreed, plan.epochs and plan.epochs / EPOCHS, 1, _LEAST_IN_A_ROUND)
    accuracies = torch.tensor([_accuracy(job, *pair) for pair in zip(vote.members, unseen, strict=True)])
    log.info("Accuracy: %s", ", ".join(f"{name} {a:.3f}" for name, a in zip(MEMBERS, accuracies, strict=True)))
    vote.shares.copy_(accuracies / accuracies.sum())
    save_published(job, plan, vote, examples)


def _spans(job: Job, member: torch.nn.Module, strings: list[str]) -> list[list[Span]]:
    card = Card("", job.types, job.decoding, {})
    return Tagger(card, Lexicon.empty(), NetworkEngine(member, job.device, False, 8192)).sentence_spans(strings)


def _accuracy(job: Job, member: torch.nn.Module, sentences: list[LabelledSentence]) -> float:
    """The share of sentences that are wholly right, with one right and one wrong added for the sake of tiny sets."""
    found = _spans(job, member, [sentence.string for sentence in sentences])
    return (1 + sum(spans == s.spans for spans, s in zip(found, sentences, strict=True))) / (2 + len(sentences))
