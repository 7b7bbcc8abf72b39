"""What `skilltide train` does for each kind of model."""

import logging
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ner.folder import CARD, check_writable, read_card
from ner.labels import Labelled
from ner.lexicon import Lexicon
from ner.tagging import load_tagger
from ner.training.distillation import load_teacher, vote, with_spans
from ner.training.examples import Examples, LabelledSentence, labelled_sentences, targets_of
from ner.training.loop import Job
from ner.training.student import train_student
from ner.training.teacher import train_teacher
from ner.training.terms import Phrases, gather_phrases, lexicon_and_examples
from ner.training.unlabelled import Pool, gather_pool, rank_pool
from skilltide_core.errors import SkilltideError

#: Passes over the labels by a cnn alone, by the teacher and by a student; and a student's over the teacher's labels.
STUDENT_EPOCHS, TEACHER_EPOCHS, MIXED_EPOCHS, TAUGHT_EPOCHS = 3, 1, 2, 4
VOTERS, VOTED_CHARACTERS = 3, 6_000_000
#: The small taggers share the rest of the vote. They err in other places than the teacher does, and so improve on it.
TEACHER_SHARE = 0.8
#: A small training set is passed over more often, until this many characters have been seen.
_LEAST_CHARACTERS, _MOST_EPOCHS = 600_000, 60
log = logging.getLogger("skilltide")


@dataclass(frozen=True)
class Plan:
    model: str  # cnn, bert or distilled.
    output: Path
    teacher: Path  # Where `distilled` finds its teacher, or else saves the one that it trains.
    pretrained: str
    taught_characters: int
    epochs: float | None = None
    device: str = "cpu"
    seed: int = 0


def train(
    plan: Plan,
    labelled: Sequence[Labelled],
    held_out: Sequence[Labelled],
    unlabelled: Iterable[Sequence[str]],
    terms: Iterable[str],
) -> None:
    """`held_out` is only kept out of the unlabelled texts. Nothing is learnt from it or chosen by it."""
    torch.manual_seed(plan.seed)
    types = sorted({kind for _, spans in labelled for _, _, kind in spans})
    job = Job(types, plan.device, np.random.default_rng(plan.seed))
    sentences = labelled_sentences(labelled)
    if not any(sentence.spans for sentence in sentences):
        raise SkilltideError("No labelled span lies within one sentence.", "Label terms, not whole passages.")
    check_writable(plan.output)
    pool = gather_pool(unlabelled, held_out, (sentence.string for sentence in sentences))
    log.info("%s labelled and %s unlabelled distinct sentences", f"{len(sentences):,}", f"{len(pool.strings):,}")
    phrases = gather_phrases(pool.strings, terms)
    if plan.model == "cnn":
        _cnn(job, sentences, phrases, plan.output, plan.epochs)
    elif plan.model == "bert":
        _bert(job, sentences, phrases, plan.output, plan.epochs, plan.pretrained)
    else:
        _distilled(job, sentences, phrases, pool, plan)


def _order(job: Job, sentences: Sequence[LabelledSentence], epochs: float | None, usual: float) -> np.ndarray:
    enough = min(_LEAST_CHARACTERS / sum(len(sentence.string) for sentence in sentences), _MOST_EPOCHS)
    return job.shuffled(np.arange(len(sentences)), epochs or max(usual, enough))


def _cnn(job: Job, sentences: list[LabelledSentence], phrases: Phrases, folder: Path, epochs: float | None) -> None:
    log.info("Training a convolutional tagger on the labels")
    lexicon, examples = lexicon_and_examples(sentences, targets_of(sentences, job.types), phrases)
    train_student(job, lexicon, examples, _order(job, sentences, epochs, STUDENT_EPOCHS), folder)


def _bert(
    job: Job, sentences: list[LabelledSentence], phrases: Phrases, folder: Path, epochs: float | None, pretrained: str
) -> None:
    log.info("Fine-tuning %s, to be saved in %s", pretrained, folder)
    lexicon, examples = lexicon_and_examples(sentences, targets_of(sentences, job.types), phrases, parts_of_speech=True)
    train_teacher(job, lexicon, examples, _order(job, sentences, epochs, TEACHER_EPOCHS), folder, pretrained)


def _distilled(job: Job, sentences: list[LabelledSentence], phrases: Phrases, pool: Pool, plan: Plan) -> None:
    if not pool.strings:
        raise SkilltideError("There are no unlabelled sentences to distil on.", "Give --unlabelled FILE.")
    if plan.teacher.resolve() == plan.output.resolve():
        raise SkilltideError(
            "The student would overwrite its teacher.", "Give --teacher and --output different folders."
        )
    if not (plan.teacher / CARD).exists():
        check_writable(plan.teacher)
        _bert(job, sentences, phrases, plan.teacher, None, plan.pretrained)
    if (card := read_card(plan.teacher)).architecture != "bert" or card.labels != job.types:
        raise SkilltideError(f"{plan.teacher} is not a BERT tagger of these labels.", "Give --teacher a new folder.")

    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(number)) for number in range(VOTERS)]
        for folder in folders:
            _cnn(job, sentences, phrases, folder, None)
        voters = [load_tagger(folder, "cpu") for folder in folders]
        ranked = rank_pool(pool, voters[0], [sentence.string for sentence in sentences], job.random)

        log.info("Training a student on the vote of the %d taggers", VOTERS)
        chosen = ranked.first(VOTED_CHARACTERS)
        targets = vote(chosen.strings, dict.fromkeys(voters, 1 / VOTERS))
        network = train_student(job, *lesson(job, sentences, phrases, chosen, targets, 1), Path(scratch, "student"))

    log.info("Training it further on the teacher's labels")
    chosen = ranked.first(plan.taught_characters)
    shares = {load_teacher(plan.teacher, job.device): TEACHER_SHARE} | dict.fromkeys(
        voters, (1 - TEACHER_SHARE) / VOTERS
    )
    last = lesson(job, sentences, phrases, chosen, vote(chosen.strings, shares), plan.epochs or TAUGHT_EPOCHS)
    train_student(job, *last, plan.output, network)


def lesson(
    job: Job, sentences: list[LabelledSentence], phrases: Phrases, chosen: Pool, targets: np.ndarray, epochs: float
) -> tuple[Lexicon, Examples, np.ndarray]:
    """The labelled sentences mixed with `epochs` passes over the chosen ones, whose terms join the lexicon."""
    both = sentences + with_spans(chosen.strings, chosen.text, targets)
    lexicon, examples = lexicon_and_examples(both, np.concatenate([targets_of(sentences, job.types), targets]), phrases)
    order = [_order(job, sentences, None, MIXED_EPOCHS), job.shuffled(np.arange(len(sentences), len(both)), epochs)]
    return lexicon, examples, job.random.permutation(np.concatenate(order))
