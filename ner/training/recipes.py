"""What `skilltide train` does for each method."""

import logging
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import torch

from ner.folder import check_writable
from ner.labels import Labelled
from ner.labels.checks import count_types
from ner.labels.sentences import labelled_sentences
from ner.methods import ARCHITECTURES, NEED_UNLABELLED, Method, Plan
from ner.training.crfsuite import train_crf
from ner.training.examples import plain_examples
from ner.training.loop import Job
from ner.training.published import train_published
from ner.training.student import train_cnn
from ner.training.terms import gather_phrases
from ner.training.tri_training import tri_train
from ner.training.unlabelled import gather_pool
from ner.word_features import needs_parts_of_speech
from skilltide_core.errors import SkilltideError

_OFTEN = 0.05
log = logging.getLogger("skilltide")


def train(
    plan: Plan,
    labelled: Sequence[Labelled],
    held_out: Sequence[Labelled] = (),
    unlabelled: Iterable[Sequence[str]] = (),
    terms: Iterable[str] = (),
) -> None:
    """`held_out` is only kept out of the unlabelled texts. Nothing is learnt from it or chosen by it."""
    check_writable(plan.output, ARCHITECTURES)
    torch.manual_seed(plan.seed)
    random = np.random.default_rng(plan.seed)
    job = Job(list(count_types(labelled)), plan.device, random, _typed(plan, labelled), plan.leading_texts)
    sentences = labelled_sentences(labelled)
    if not any(sentence.spans for sentence in sentences):
        raise SkilltideError("There is no labelled span to learn from.", "Label more texts, or use fewer folds.")
    pool = gather_pool(unlabelled, held_out, (sentence.string for sentence in sentences))
    if plan.model in NEED_UNLABELLED and not pool.strings:
        raise SkilltideError(f"{plan.model} learns from unlabelled text, and there is none.", "Give --unlabelled FILE.")
    counts = f"{len(sentences):,} labelled and {len(pool.strings):,} unlabelled distinct sentences"
    log.info("Training %s on %s", plan.model, counts)

    # The methods that need transformers import it themselves, as that takes seconds.
    match plan.model:
        case Method.cnn:
            train_cnn(job, sentences, gather_phrases(pool.strings, terms), plan.output, plan.epochs)
        case Method.bert:
            from ner.training.berts import train_teacher

            train_teacher(job, plan, sentences, gather_phrases(pool.strings, terms))
        case Method.distilled:
            from ner.training.distillation import distil

            distil(job, plan, sentences, gather_phrases(pool.strings, terms), pool)
        case Method.bert_bilstm_crf:
            from ner.training.berts import train_bert_bilstm

            train_bert_bilstm(job, plan, plain_examples(sentences, job.types, parts_of_speech=False))
        case Method.tri_training:
            tri_train(job, plan, sentences, pool)
        case Method.crf:
            train_crf(job, plan, plain_examples(sentences, job.types, needs_parts_of_speech(plan.parts)))
        case _:
            train_published(job, plan, plain_examples(sentences, job.types, needs_parts_of_speech(plan.parts)), pool)


def _typed(plan: Plan, labelled: Sequence[Labelled]) -> bool:
    """The published networks' chains are typed. Ours spare the time unless spans of different types often touch."""
    if not plan.has_lexicon:
        return plan.model != Method.crf  # CRFsuite has a chain of its own.
    touching = sum(a[1] == b[0] and a[2] != b[2] for _, spans in labelled for a, b in pairwise(spans))
    return touching > _OFTEN * sum(len(spans) for _, spans in labelled)
