"""From a term as written to its one skill."""

import difflib
import hashlib
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from ner.skills.spelling import fold_term, key_of
from ner.skills.table import DATA, Skill, shipped_index
from skilltide_core.errors import SkilltideError
from skilltide_core.folding import fold_table


class SkillNames:
    """The shipped table with a user's changes. Get one from `load_skill_names`."""

    def __init__(self, user_content: bytes = b"", user_name: str = "") -> None:
        self._user = (user_content, user_name)
        self._index = shipped_index()

    def __reduce__(self) -> tuple[Any, ...]:
        return _cached_names, self._user

    def resolve(self, text: str, span_type: str | None = None) -> Skill | None:
        term = fold_term(text)
        key = key_of(term)
        if not key:
            return None
        return self._index.by_key_and_type.get((key, span_type)) or self._index.by_key.get(key, Skill(term))

    def suggest(self, term: str, limit: int = 3) -> list[Skill]:
        near = difflib.get_close_matches(key_of(fold_term(term)), list(self._index.by_key), limit)
        return [skill for key in near if (skill := self._index.by_key[key])]

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the shipped table, the user's file and the rules, which are this package's code."""
        files = sorted([*DATA.glob("*.csv"), *DATA.parent.glob("*.py")])
        digest = hashlib.sha256()
        for part in (*map(Path.read_bytes, files), fold_table().encode(errors="surrogatepass"), self._user[0]):
            digest.update(hashlib.sha256(part).digest())
        return digest.hexdigest()[:16]


_cached_names = lru_cache(maxsize=4)(SkillNames)


def load_skill_names(user_file: Path | None = None) -> SkillNames:
    """The shipped table, changed by the user's file as it is now."""
    if user_file is None:
        return _cached_names(b"", "")
    try:
        content = user_file.read_bytes()
    except OSError as error:
        raise SkilltideError(
            f"Cannot read the skill aliases in {user_file}: {error.strerror}.", "Check the setting skill_aliases."
        ) from error
    return _cached_names(content, str(user_file))
