"""The postings that a tagger is least sure of, with its spans, for a person to correct."""

import heapq
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import orjson

from ner.labels import Labelled, read_labels
from ner.labels.files import read_numbered_texts
from ner.labels.records import LAYOUTS
from ner.markup import readable_text
from ner.sentences import split_sentences
from ner.tagging import Tagger, tagger_for
from skilltide.exporting.replacing import replacing
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.fields.contacts import mask_contacts
from skilltide_core.postings.files import read_options
from skilltide_core.settings import load_settings

if TYPE_CHECKING:
    import pandas as pd

#: So many more postings than were asked for are kept while reading, to leave a choice once near copies are dropped.
_SPARE = 10
#: What it costs to open a posting, in characters. Without it the shortest texts would come first.
_EFFORT = 200
log = logging.getLogger("skilltide")


class Candidate(NamedTuple):
    priority: float
    order: int  # Negative, so that of two equals the earlier is kept.
    id: Any
    text: str
    doubts: dict[str, float]  # Of each sentence that has no labels yet.


def review(
    postings: str | Path,
    output: str | Path | None = None,
    *,
    top: int = 100,
    to: str = "skilltide",
    labelled: str | Path | Sequence[str | Path] | None = None,
    model: str | Path | None = None,
    device: str | None = None,
    map: Sequence[str] | Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> "pd.DataFrame":
    """The `top` postings of a file that would teach the model most: `id`, `description`, `spans` and `doubt`.

    With `output` they are also written there, laid out for `to`: skilltide, doccano or label-studio. Sentences in
    the `labelled` files count as done. Markup is removed from the texts, and contact details are masked.
    """
    import pandas as pd

    if to not in LAYOUTS or top < 1:
        raise SkilltideError(f"--top must be at least 1, and --to one of {', '.join(LAYOUTS)}.")
    if output is not None and Path(output).expanduser().exists():
        raise SkilltideError(f"{output} exists, and may hold corrections.", "Give a new name, or delete it.")
    tagger = tagger_for(load_settings(model=model, device=device))
    files = [labelled] if isinstance(labelled, str | Path) else labelled or []
    known = [text for file in files for text, _ in read_labels(Path(file).expanduser(), encoding)]
    done = {string[1:] for string in split_sentences([_shown(text) for text in known]).strings}
    batches = read_numbered_texts(Path(postings).expanduser(), read_options(map=map, encoding=encoding))
    chosen = list(islice(_varied(heapq.nlargest(_SPARE * top, _candidates(tagger, batches, done))), top))
    tagged = _tagged(tagger, [one.text for one in chosen])
    if output is not None:
        records = [orjson.dumps(LAYOUTS[to](text, one.id)) for text, one in zip(tagged, chosen, strict=True)]
        with replacing(Path(output)) as draft:
            lines = [b"[", b",\n".join(records), b"]"] if to == "label-studio" else records
            draft.write_bytes(b"".join(line + b"\n" for line in lines))
        log.info("Wrote %s postings to %s.", f"{len(chosen):,}", output)
    rows = [(one.id, *text, round(sum(one.doubts.values()), 2)) for text, one in zip(tagged, chosen, strict=True)]
    return pd.DataFrame(rows, columns=["id", "description", "spans", "doubt"])


def _shown(raw: str) -> str:
    return mask_contacts(readable_text(raw))


def _candidates(tagger: Tagger, batches: Iterable[Sequence[list[Any]]], done: set[str]) -> Iterator[Candidate]:
    numbers, seen = count(0, -1), set()
    for ids, raw in batches:
        texts = list(map(_shown, raw))
        strings, owners, _ = split_sentences(texts)
        new = sorted({string for string in strings if string[1:] not in done}, key=lambda string: (len(string), string))
        doubt_of = dict(zip(new, tagger.doubts(new).tolist(), strict=True))
        edges = pairwise(np.searchsorted(owners, np.arange(len(texts) + 1)).tolist())
        for key, text, (first, stop) in zip(ids, texts, edges, strict=True):
            doubts = {string[1:]: doubt_of[string] for string in strings[first:stop] if string in doubt_of}
            if doubts and (copy := hash(frozenset(doubts))) not in seen:
                seen.add(copy)
                yield Candidate(sum(doubts.values()) / (len(text) + _EFFORT), next(numbers), key, text, doubts)


def _varied(ranked: list[Candidate]) -> Iterator[Candidate]:
    """Passes over a posting if most of its doubt lies in sentences that an earlier one holds."""
    taken: set[str] = set()
    for one in ranked:
        repeated = sum(doubt for string, doubt in one.doubts.items() if string in taken)
        if 2 * repeated <= sum(one.doubts.values()):
            taken.update(one.doubts)
            yield one


def _tagged(tagger: Tagger, texts: list[str]) -> list[Labelled]:
    found = tagger.tag(texts)
    spans = list(zip(found.start.tolist(), found.end.tolist(), found.type.tolist(), strict=True))
    return [Labelled(text, spans[a:b]) for text, (a, b) in zip(texts, pairwise(found.offsets), strict=True)]
