"""Spellings that the table does not list: with a version, a general word at either end, a plural or a slip."""

import re
from collections.abc import Iterator
from functools import cache
from string import ascii_lowercase

from ner.skills.spelling import key_of
from ner.skills.table import Skill, read_data

LONGEST_VARIANT = 60
MOST_AFFIXES = 3
_NUMBER = r"(?:(?:19|20)\d\d|\d\d?(?:\.(?:\d+|x))*)"
_VERSION = re.compile(rf"(?<![\d.]){_NUMBER}(?:/{_NUMBER})*(?:[gic+]| ?r2| ?lts)?$")
_YEAR_OR_DOTTED = re.compile(r"\d{4}|\d+\.")
_VERSION_MARKS = ("", "v", "cs", "cc")
_VOWELS = "aeiou"


class Variants:
    """Finds the listed skill that a folded term is a variant of. When in doubt it finds none."""

    def __init__(self, skills: dict[str, Skill]) -> None:
        self._skills = skills
        self._affixes: dict[str, dict[str, set[str]]] = {"start": {}, "inside": {}, "end": {}}
        for place, applies_to, affixes in read_data("affixes.csv"):
            for affix in affixes.split("|"):
                self._affixes[place].setdefault(affix, set()).update(applies_to.split("|"))
        self._every = {place: tuple(affixes) for place, affixes in self._affixes.items()}
        self._shortened_keys = cache(self._shorten_keys)

    def find(self, term: str) -> Skill | None:
        if len(term) > LONGEST_VARIANT:
            return None
        # Breadth first, so the longest listed rest wins: `Spring Boot框架开发` is never just Spring.
        readings: list[tuple[str, tuple[set[str], ...]]] = [(term, ())]
        for rest, demands in readings:
            skill = self._respell(rest)
            if skill and all(kinds & _kinds_of(skill, rest) for kinds in demands):
                return skill
            if len(demands) < MOST_AFFIXES:
                readings += [(shorter, (*demands, kinds)) for shorter, kinds in self._strip(rest) if shorter]
        return None

    def _strip(self, term: str) -> Iterator[tuple[str, set[str]]]:
        """The term less one affix, with the types and categories that may carry that affix."""
        if term.endswith(self._every["end"]):
            for cut in range(len(term) - 1, 0, -1):
                if (kinds := self._affixes["end"].get(term[cut:])) and _between_words(term, cut):
                    yield term[:cut].rstrip(" -"), kinds
        if term.startswith(self._every["start"]):
            for cut in range(1, len(term)):
                if (kinds := self._affixes["start"].get(term[:cut])) and _between_words(term, cut):
                    yield term[cut:].lstrip(" -"), kinds
        for affix, kinds in self._affixes["inside"].items():
            if affix in term:
                yield term.replace(affix, ""), kinds

    def _respell(self, term: str) -> Skill | None:
        key = key_of(term)
        return self._skills.get(key) or self._unversioned(term) or self._other_number(key) or self._mended(key)

    def _unversioned(self, term: str) -> Skill | None:
        if not (version := _VERSION.search(term)):
            return None
        stem = key_of(term[: version.start()])
        # After two letters a small number makes a new name (IP67, PS5); a year or a dotted number does not.
        shortest = 2 if _YEAR_OR_DOTTED.match(version[0]) else 3
        for mark in _VERSION_MARKS:
            key = stem.removesuffix(mark)
            if len(key) >= shortest and (skill := self._skills.get(key)) and skill.type == "tool":
                # `ISO9001:2015` is an edition of a standard, but the number in `ISO 2000` is its name.
                return None if skill.category == "standards" and key.isalpha() else skill
        return None

    def _other_number(self, key: str) -> Skill | None:
        """`data structure` for `data structures`, and the reverse. Short words change meaning: `future`, `option`."""
        if len(key) < 8 or not key.isascii():
            return None
        if not key.endswith("s"):
            return self._skills.get(key + "s")
        # A product's name has no plural: `principles` is not the design tool Principle.
        skill = self._skills.get(key[:-1])
        return skill if skill and skill.type != "tool" else None

    def _mended(self, key: str) -> Skill | None:
        """Only tools' own names are mended: `contact management` is no slip for `contract management`."""
        if len(key) < 5 or not (key.isascii() and key.isalpha()):
            return None
        # Two words that are one slip apart are the same once a letter is dropped from either or both.
        if self._shortened_keys(key[0]).isdisjoint(_shortened(key)):
            return None
        near = {self._skills[meant] for meant in self._skills.keys() & _slips(key)}
        if len(near) == 1 and (skill := near.pop()).type == "tool" and skill.name.isascii():
            return skill
        return None

    def _shorten_keys(self, initial: str) -> set[str]:
        return {short for key in self._skills if key[:1] == initial and key.isascii() for short in _shortened(key)}


def _kinds_of(skill: Skill, spelling: str) -> set[str | None]:
    """A tool in Latin letters is a product. One in Chinese is often a class, and `服务器软件` is not `服务器`."""
    return {skill.type, skill.category, "latin_tool" if skill.type == "tool" and spelling.isascii() else None}


def _between_words(term: str, cut: int) -> bool:
    """An English affix is a word of its own: `storybook` does not end in `book`."""
    pair = term[cut - 1 : cut + 1]
    return not (pair.isascii() and pair.isalpha())


def _shortened(word: str) -> list[str]:
    """The word less each letter but its first, and the whole word."""
    return [word[:at] + word[at + 1 :] for at in range(1, len(word) + 1)]


def _slips(typed: str) -> Iterator[str]:
    """What may have been meant by one slip. The longer the name, the more kinds of slip are trusted.

    The first letter, a consonant for another and a new last letter are how real names differ (Preact, Flash, OpenCL,
    PostgREST), so none of them counts as a slip.
    """
    size = len(typed)
    for at in range(1, size):
        before, letter, after = typed[:at], typed[at], typed[at + 1 :]
        if after:
            yield before + after[0] + letter + after[1:]
        if size >= 6:
            yield before + letter + letter + after
        if (size >= 7 and letter == before[-1]) or (size >= 9 and after):
            yield before + after
        if size >= 9 or (size >= 7 and after):
            yield from [before + missing + letter + after for missing in ascii_lowercase]
        if size >= 8 and after and letter in _VOWELS:
            yield from [before + vowel + after for vowel in _VOWELS]
