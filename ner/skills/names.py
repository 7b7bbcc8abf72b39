"""From a term as written to its one skill.

Every analysis imports this, so what only some of them need is imported where it is used.
"""

from collections import Counter, defaultdict
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from ner.skills.spelling import fold_term, key_of
from ner.skills.table import DATA, Skill, shipped_index
from ner.skills.variants import LONGEST_VARIANT, Variants
from skilltide_core.folding import fold_table

REMEMBERED_TERMS = 1 << 17
_CANDIDATES = 100
_LEAST_LIKENESS = 0.6


class SkillNames:
    """The shipped table with a user's changes. Get one from `load_skill_names`."""

    def __init__(self, user_content: bytes = b"", user_name: str = "") -> None:
        self.user_content, self.user_name = user_content, user_name
        self._index = shipped_index()
        if user_content:
            from ner.skills.user_file import apply_rows, read_rows

            apply_rows(self._index, list(read_rows(user_content, user_name)))
        self._variants = Variants(self._index.by_key)
        self._remembered = lru_cache(REMEMBERED_TERMS)(self._look_up)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker rebuilds the index once and needs no access to the user's file.
        return skill_names, (self.user_content, self.user_name)

    def resolve(self, text: str, span_type: str | None = None) -> Skill | None:
        """The skill that a span counts for, or None if it is excluded or is only punctuation."""
        return self._remembered(text, span_type)

    def _look_up(self, text: str, span_type: str | None) -> Skill | None:
        index = self._index
        term = fold_term(text)
        key = key_of(term)
        skill = index.by_key_and_type.get((key, span_type)) or index.by_key.get(key)
        if not skill:
            if not key or key in index.excluded_keys:
                return None
            skill = self._variants.find(term) or Skill(term)
        return None if skill in index.excluded_skills else skill

    def suggest(self, term: str, limit: int = 3, least: float = _LEAST_LIKENESS) -> list[Skill]:
        """Skills with a name or alias that is spelt like the term, nearest first."""
        from difflib import SequenceMatcher

        key = key_of(fold_term(term))[:LONGEST_VARIANT]
        sharing = Counter(listed for pair in _pairs(key) for listed in self._keys_by_pair.get(pair, ()))
        candidates = sorted(sharing, key=lambda listed: (-sharing[listed] / (len(listed) + len(key)), listed))
        likeness = {listed: SequenceMatcher(None, listed, key).ratio() for listed in candidates[:_CANDIDATES]}
        ranked = sorted(likeness, key=lambda listed: -likeness[listed])
        skills = dict.fromkeys(self._index.by_key[listed] for listed in ranked if likeness[listed] >= least)
        return [skill for skill in skills if skill not in self._index.excluded_skills][:limit]

    @cached_property
    def _keys_by_pair(self) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for key in self._index.by_key:
            for pair in _pairs(key):
                keys[pair].append(key)
        return keys

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the shipped table, the user's file and the rules, which are this package's code."""
        import hashlib

        files = sorted([*DATA.glob("*.csv"), *DATA.parent.glob("*.py")])
        digest = hashlib.sha256()
        for part in (*map(Path.read_bytes, files), fold_table().encode(errors="surrogatepass"), self.user_content):
            digest.update(hashlib.sha256(part).digest())
        return digest.hexdigest()[:16]


def _pairs(key: str) -> set[str]:
    return set(map(str.__add__, f" {key}", f"{key} "))


@lru_cache(maxsize=4)
def skill_names(user_content: bytes, user_name: str) -> SkillNames:
    """The shipped table, changed by a user's file that held these bytes."""
    return SkillNames(user_content, user_name)


def load_skill_names(user_file: Path | None = None) -> SkillNames:
    """The shipped table, changed by the user's file as it is now."""
    if user_file is None:
        return skill_names(b"", "")
    from skilltide_core.user_tables import read_user_file

    return skill_names(read_user_file(user_file, "skill_aliases"), str(user_file))
