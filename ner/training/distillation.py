"""Distillation: small taggers and then a teacher label unlabelled sentences for a student."""

import logging
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from ner import crf
from ner.arrays import by_budget, lengths_of, offsets_of
from ner.decoding import tag_marginals
from ner.features import lower_points
from ner.folder import CARD, check_writable, read_card, read_weights
from ner.labels.sentences import LabelledSentence
from ner.lexicon import Lexicon
from ner.methods import ARCHITECTURES, Plan
from ner.networks.bert import NETWORKS, bert_engine
from ner.tagging import Tagger, load_tagger
from ner.training.berts import train_teacher
from ner.training.examples import Examples, targets_of
from ner.training.loop import Job, has_bfloat16
from ner.training.student import train_cnn, train_student
from ner.training.terms import Phrases, lexicon_and_examples
from ner.training.unlabelled import Pool, rank_pool
from skilltide_core.errors import SkilltideError

#: A student's passes over the labels, and over the teacher's labels.
MIXED_EPOCHS, TAUGHT_EPOCHS = 2, 3
VOTERS, VOTED_CHARACTERS = 3, 6_000_000
#: The small taggers share the rest of the vote. They err in other places than the teacher does, and so improve on it.
TEACHER_SHARE = 0.8
_REPORT_CHARACTERS = 250_000
log = logging.getLogger("skilltide")


def distil(job: Job, plan: Plan, sentences: list[LabelledSentence], phrases: Phrases, pool: Pool) -> None:
    teacher = plan.teacher or Path(f"{plan.output.resolve()}-teacher")
    if teacher.resolve() == plan.output.resolve():
        remedy = "Give --teacher and --output different folders."
        raise SkilltideError("The student would overwrite its teacher.", remedy)
    if not (teacher / CARD).exists():
        check_writable(teacher, ARCHITECTURES)
        log.info("Fine-tuning %s, to be saved in %s", plan.pretrained, teacher)
        train_teacher(job, replace(plan, output=teacher, epochs=None), sentences, phrases)
    if (card := read_card(teacher)).architecture not in NETWORKS or card.labels != job.types:
        raise SkilltideError(f"{teacher} is not a BERT tagger of these labels.", "Give --teacher a new folder.")

    with tempfile.TemporaryDirectory() as scratch:
        log.info("Training %d convolutional taggers on the labels", VOTERS)
        folders = [Path(scratch, str(number)) for number in range(VOTERS)]
        for folder in folders:
            train_cnn(job, sentences, phrases, folder)
        voters = [load_tagger(folder, "cpu") for folder in folders]
        ranked = rank_pool(pool, voters[0], [sentence.string for sentence in sentences], job.random)

        log.info("Training a student on their vote")
        chosen = ranked.first(VOTED_CHARACTERS)
        targets = vote(job, chosen.strings, dict.fromkeys(voters, 1 / VOTERS))
        network = train_student(job, *lesson(job, sentences, phrases, chosen, targets, 1), Path(scratch, "student"))

    log.info("Training it further on the teacher's labels")
    chosen = ranked.first(plan.taught_characters)
    shares = {load_teacher(teacher, job.device): TEACHER_SHARE} | dict.fromkeys(voters, (1 - TEACHER_SHARE) / VOTERS)
    last = lesson(job, sentences, phrases, chosen, vote(job, chosen.strings, shares), plan.epochs or TAUGHT_EPOCHS)
    train_student(job, *last, plan.output, network)


def lesson(
    job: Job, sentences: list[LabelledSentence], phrases: Phrases, chosen: Pool, targets: np.ndarray, epochs: float
) -> tuple[Lexicon, Examples, np.ndarray]:
    """The labelled sentences mixed with `epochs` passes over the chosen ones, whose terms join the lexicon.

    The lesson ends with the first file's labels alone, so that where labellers differ in taste, theirs prevails.
    """
    both = sentences + with_spans(chosen.strings, chosen.text, targets)
    lexicon, examples = lexicon_and_examples(both, np.concatenate([targets_of(sentences, job.types), targets]), phrases)
    labelled = job.order(examples.batch.lengths[: len(sentences)], None, MIXED_EPOCHS - 1)
    leading = np.array([sentence.text < job.leading_texts for sentence in sentences])
    taught = job.shuffled(np.arange(len(sentences), len(both)), epochs)
    mixed = job.random.permutation(np.concatenate([labelled, np.flatnonzero(~leading), taught]))
    return lexicon, examples, np.concatenate([mixed, job.random.permutation(np.flatnonzero(leading))])


def load_teacher(folder: Path, device: str) -> Tagger:
    """Set for throughput, at the price of last digits that vary with the batch."""
    card = read_card(folder)
    weights = read_weights(folder, card)
    engine = bert_engine(folder, card, weights, device)
    if device == "cpu":
        engine.budget, engine.threads = 2048, None
        engine.network.to(torch.bfloat16 if has_bfloat16(device) else torch.float32)
    return Tagger(card, Lexicon.from_weights(weights), engine)


def vote(job: Job, strings: Sequence[str], voters: Mapping[Tagger, float]) -> np.ndarray:
    """The probability of each tag and type at each character, from the voters' scores in the shares given."""
    targets = []
    parts = by_budget(lengths_of(strings), _REPORT_CHARACTERS)
    for done, part in enumerate(parts, 1):
        some = strings[part]
        scores = np.sum([share * np.hstack([s for _, s in voter.scored(some)]) for voter, share in voters.items()], 0)
        marginals = tag_marginals(lower_points(some), lengths_of(some), scores, job.typed)
        types = marginals[crf.BEGIN :].sum(0)
        if not job.typed:
            types = types * torch.from_numpy(scores[crf.TAGS :]).softmax(0).numpy()
        targets.append(np.vstack([marginals.sum(1), types]).T.astype(np.float16))
        log.info("  %d%% labelled", 100 * done // len(parts))
    return np.concatenate(targets)


def with_spans(strings: Sequence[str], texts: np.ndarray, targets: np.ndarray) -> list[LabelledSentence]:
    """The sentences with their likely spans, untyped, for the lexicon to count."""
    offsets = offsets_of(lengths_of(strings))
    starts, ends, _ = crf.likely_spans(targets[:, : crf.TAGS].T[:, None].astype(np.float32), 0.5)
    owners = np.searchsorted(offsets, starts, "right") - 1
    sentences = [LabelledSentence(string, [], text) for string, text in zip(strings, texts.tolist(), strict=True)]
    for owner, start, end in zip(owners, starts - offsets[owners], ends - offsets[owners], strict=True):
        sentences[owner].spans.append((int(start), int(end), ""))
    return sentences
