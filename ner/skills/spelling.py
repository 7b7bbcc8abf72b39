"""How a term is spelt once case, width, script, spacing and punctuation are set aside. No table is consulted."""

import re
import unicodedata
from collections.abc import Iterable

from skilltide_core.folding import fold

# `re` compiles these three on first use: they take longer than the rest of the import, and most terms need none.
_INVISIBLE = "[\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufe00-\ufe0f\ufeff™®]"
_DASH = "[\u2010-\u2015\u2212]"
_NEEDLESS_SPACE = r"(?<=[\u3000-\u9fff/(-]) | (?=[\u3000-\u9fff/)+#-])"
# From the first letter to the last, with the dot of `.net` and the signs of `c++` and `c#`.
_CORE = re.compile(r"(?:(?<!\.)\.(?=[a-z]))?[^\W_](?:.*[^\W_])?[+#]*")
_BRACKETS = {"(": ")", "[": "]", "《": "》", "【": "】"}
_NOT_IN_KEY = re.compile(r"[^\w+#&\n]")


def _fold_characters(text: str) -> str:
    if not text.isalnum():
        text = re.sub(_INVISIBLE, "", text).replace("♯", "#")
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", fold(unicodedata.normalize("NFKC", text).lower()))


def fold_term(text: str) -> str:
    """`「Ｄｉｆｙ 工作流」` becomes `dify工作流`. One space stays between Latin words. Punctuation alone is empty."""
    if (text := _fold_characters(text)).isalnum():
        return text
    text = re.sub(_NEEDLESS_SPACE, "", re.sub(_DASH, "-", " ".join(text.split())))
    if not (core := _CORE.search(text)):
        return ""
    term = core[0]
    for opening, closing in _BRACKETS.items():
        if text.startswith(closing, core.end()) and term.count(opening) > term.count(closing):
            return term + closing
    return term


def key_of(term: str) -> str:
    """What a folded term is looked up by: `node.js`, `node js` and `nodejs` share a key; `c`, `c#` and `c++` do not."""
    return term if term.isalnum() else _NOT_IN_KEY.sub("", term.replace(" ", "").replace("_", ""))


def keys_of(spellings: Iterable[str]) -> list[str]:
    """The keys of tidy one-line spellings, such as the shipped table's, several times as fast as one by one."""
    return key_of(fold("\n".join(spellings))).split("\n")
