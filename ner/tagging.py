"""Texts in, spans out, for any architecture, label set and device."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import count, filterfalse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from ner import crf
from ner.arrays import by_budget, lengths_of, offsets_of, ranges
from ner.decoding import FOUND, best_types, decode, tag_marginals
from ner.devices import choose_device
from ner.engines import Engine, load_engine
from ner.features import Batch, build_batch
from ner.folder import CARD, PROFILE, SHIPPED, Card, file_digest, read_card, read_weights
from ner.lexicon import Lexicon
from ner.markup import without_markup
from ner.methods import ARCHITECTURES
from ner.sentences import HEADINGS, as_sentences, split_sentences
from skilltide_core.errors import SkilltideError
from skilltide_core.settings import Settings

__all__ = ["Spans", "Tagger", "choose_device", "load_tagger", "model_folder", "tagger_for", "tagger_id"]

#: Raise this with any change to sentences, features or decoding that can move a span, so that stored tags are redone.
VERSION = 1
REMEMBERED_SENTENCES = 300_000
_LEAST_GROUP = 600_000
_CARRIER = "有{}"


class Spans(NamedTuple):
    """Text `i` has the spans from `offsets[i]` to `offsets[i + 1]`, in order. Places count its code points as given."""

    offsets: np.ndarray
    start: np.ndarray
    end: np.ndarray
    type: np.ndarray  # Of strings.
    confidence: np.ndarray
    text: list[str]  # What each span reads as: its slice of the text, less any markup inside.


class Tagger:
    def __init__(self, card: Card, lexicon: Lexicon, engine: Engine) -> None:
        self.types, self.lexicon, self.engine = card.labels, lexicon, engine
        self._threshold = card.settings["threshold"]
        self._typed = card.settings.get("typed", False)
        self._lock = threading.Lock()
        self.forget()

    def forget(self) -> None:
        """Empties the memory of tagged sentences, which saves time and never changes a result."""
        self._numbers: dict[str, int] = {}
        self._found, self._offsets = np.empty(0, FOUND), np.zeros(1, np.int64)

    def tag(self, texts: Sequence[str]) -> Spans:
        parts = by_budget(lengths_of(texts), max(_LEAST_GROUP, 8 * self.engine.budget)) or [slice(0)]
        with self._lock:
            offsets, *columns, strings = zip(*(self._tag_group(texts[part]) for part in parts), strict=True)
        start, end, kind, confidence = map(np.concatenate, columns)
        counts = np.concatenate([np.diff(part) for part in offsets])
        return Spans(offsets_of(counts), start, end, kind, confidence, [text for part in strings for text in part])

    def types_alone(self, terms: Sequence[str]) -> list[str]:
        """The likeliest type of each term, from the term and nothing else."""
        kinds: list[int] = []
        for batch, scores in self.scored(as_sentences([_CARRIER.format(term) for term in terms])):
            lead = 1 + _CARRIER.index("{")
            kinds += best_types(scores, offsets_of(batch.lengths)[:-1] + lead, batch.lengths - lead).tolist()
        return [self.types[kind] for kind in kinds]

    def sentence_spans(self, sentences: list[str]) -> list[list[tuple[int, int, str]]]:
        """The spans of each sentence, placed in the string with its section code."""
        with self._lock:
            numbers = self._remember(sentences)
            found = (self._found[self._offsets[number] : self._offsets[number + 1]].tolist() for number in numbers)
            return [[(a + 1, b + 1, self.types[kind]) for a, b, kind, _ in spans] for spans in found]

    def doubts(self, sentences: Sequence[str]) -> np.ndarray:
        """For each sentence, about how many boundaries of spans the model expects to get wrong."""
        sums = [np.empty(0, np.float32)]
        for batch, scores in self.scored(sentences):
            marginals = tag_marginals(batch.points, batch.lengths, scores, self._typed).sum(1)
            doubt = (1 - marginals.max(0)) * (1 - marginals[crf.INSIDE])
            sums.append(np.add.reduceat(doubt, offsets_of(batch.lengths)[:-1]))
        return np.concatenate(sums)

    def scored(self, sentences: Sequence[str]) -> Iterator[tuple[Batch, np.ndarray]]:
        """The sentences in batches, each with its scores."""
        build = partial(build_batch, terms=self.lexicon, parts_of_speech=self.engine.parts_of_speech)
        batches = (build(sentences[part]) for part in by_budget(lengths_of(sentences), self.engine.budget))
        if not self.engine.overlaps:
            yield from ((batch, self.engine.scores(batch)) for batch in batches)
            return
        with ThreadPoolExecutor(1) as device:
            running = None
            for batch in batches:
                finished, running = running, device.submit(lambda batch: (batch, self.engine.scores(batch)), batch)
                if finished:
                    yield finished.result()
            if running:
                yield running.result()

    def _tag_group(self, raw: Sequence[str]) -> Spans:
        marked = {index: readable for index, readable in enumerate(map(without_markup, raw)) if readable}
        texts = [marked[index].text if index in marked else text for index, text in enumerate(raw)]
        sentences = split_sentences(texts)
        numbers = self._remember(sentences.strings)
        counts = self._offsets[numbers + 1] - self._offsets[numbers]
        found = self._found[ranges(self._offsets[numbers], counts)]
        owner, shift = np.repeat(sentences.text, counts), np.repeat(sentences.start, counts)
        start, end = shift + found["start"], shift + found["end"]
        offsets = np.searchsorted(owner, np.arange(len(texts) + 1))
        strings = [texts[i][a:b] for i, a, b in zip(owner.tolist(), start.tolist(), end.tolist(), strict=True)]
        for index, readable in marked.items():
            own = slice(offsets[index], offsets[index + 1])
            start[own], end[own] = readable.starts[start[own]], readable.ends[end[own] - 1]
        return Spans(offsets, start, end, np.array(self.types, object)[found["type"]], found["confidence"], strings)

    def _remember(self, sentences: list[str]) -> np.ndarray:
        """Tags the sentences that are new, and gives every sentence's number in memory."""
        if len(self._numbers) > REMEMBERED_SENTENCES:
            self.forget()
        # Sentences of one length decode in the fewest steps.
        new = sorted(filterfalse(self._numbers.__contains__, dict.fromkeys(sentences)), key=len)
        if new:
            decoded = (decode(*scored, self._typed, self._threshold) for scored in self.scored(new))
            counts, found = zip(*decoded, strict=True)
            self._offsets = np.append(self._offsets, len(self._found) + np.cumsum(np.concatenate(counts)))
            self._found = np.concatenate([self._found, *found])
            self._numbers.update(zip(new, count(len(self._numbers))))
        return np.fromiter(map(self._numbers.__getitem__, sentences), np.int64, len(sentences))


def model_folder(path: Path | None) -> Path:
    """A tagger's folder, checked. None is the shipped skill tagger, and `profile` the shipped profile tagger."""
    folder = SHIPPED if path is None else path
    if folder == Path(PROFILE.name) and not (folder / CARD).exists():
        folder = PROFILE
    if (architecture := read_card(folder).architecture) not in ARCHITECTURES:
        cause = f"The model {folder} is not a tagger: its architecture is {architecture}."
        raise SkilltideError(cause, "Give a folder that `skilltide train` wrote.")
    return folder


def tagger_id(folder: Path, device: str) -> str:
    """Names everything that a text's spans depend on. The card holds the digests of the weights."""
    parts = f"{VERSION} {file_digest(HEADINGS)} {file_digest(model_folder(folder) / CARD)}"
    return f"{xxhash.xxh3_64_hexdigest(parts.encode())}-{device}"


def load_tagger(folder: Path, device: str) -> Tagger:
    """`device` is what `choose_device` gave. A process loads each model once."""
    return _load(folder.resolve(), tagger_id(folder, device), device)


def tagger_for(settings: Settings) -> Tagger:
    return load_tagger(model_folder(settings.model), choose_device(settings.device))


@lru_cache(maxsize=4)
def _load(folder: Path, _identity: str, device: str) -> Tagger:
    card = read_card(folder)
    weights = read_weights(folder, card)
    return Tagger(card, Lexicon.from_weights(weights), load_engine(folder, card, weights, device))
