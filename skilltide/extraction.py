"""The skills in a text."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ner.skills import TYPES, Skill, SkillNames, load_skill_names
from ner.tagging import tagger_for
from skilltide.given_texts import given_texts, refuse_file_name
from skilltide_core.settings import Settings, load_settings

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = {"start": "int64", "end": "int64", "text": object, "type": object, "skill": object, "confidence": "float64"}


class Extractor:
    """The tagger and the skill names that the settings ask for."""

    def __init__(self, settings: Settings, names: SkillNames | None = None) -> None:
        self.names = names or load_skill_names(settings.skill_aliases)
        self._tagger = tagger_for(settings)

    def skills(self, texts: Sequence[str]) -> list[list[dict[str, Any]]]:
        """For each text, its mentions in order, each with the keys of `COLUMNS`. Excluded terms are left out."""
        spans = self._tagger.tag(texts)
        columns = (spans.start, spans.end, spans.type, spans.confidence.astype(float).round(4))
        named = map(self._skill, spans.text, spans.type)
        mentions = list(zip(*(column.tolist() for column in columns), named, strict=True))
        return [
            [
                {"start": a, "end": b, "text": text[a:b], "type": s.type or kind, "skill": s.name, "confidence": p}
                for a, b, kind, p, s in mentions[first:stop]
                if s is not None
            ]
            for text, (first, stop) in zip(texts, pairwise(spans.offsets.tolist()), strict=True)
        ]

    def _skill(self, term: str, kind: str) -> Skill | None:
        """The table names skills. A span of another type, such as a person or an employer, stays as it was found."""
        return self.names.resolve(term, kind) if kind in TYPES else Skill(term)


def extract(
    texts: str | Iterable[str | None],
    *,
    model: str | Path | None = None,
    device: str | None = None,
    skill_aliases: str | Path | None = None,
) -> "pd.DataFrame":
    """One row for each skill mentioned: `start`, `end`, `text`, `type`, `skill` and `confidence`.

    Given several texts, the first column, `id`, is each text's position, or its index label in a pandas Series.
    A missing text has no skills. Offsets count code points in the text exactly as given.
    """
    import pandas as pd

    remedy = 'Give a string, a list of strings or one column, such as frame["description"].'
    ids, strings = given_texts(texts, "extract", remedy)
    if isinstance(texts, str):
        refuse_file_name(texts, f'extract(inspect({texts!r}).postings["description"])')
    found = Extractor(load_settings(model=model, device=device, skill_aliases=skill_aliases)).skills(strings)
    frame = pd.DataFrame([mention for mentions in found for mention in mentions], columns=list(COLUMNS)).astype(COLUMNS)
    if not isinstance(texts, str):
        frame.insert(0, "id", ids.repeat([len(mentions) for mentions in found]))
    return frame
