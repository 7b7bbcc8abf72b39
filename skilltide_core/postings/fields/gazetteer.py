"""Every name of a place that the tables know, and where such names stand in a text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from skilltide_core.folding import fold
from skilltide_core.postings.fields.tables import listed, read_table


class Kind(Enum):
    CITY = auto()
    PROVINCE = auto()
    #: A district, county or county-level city with its suffix, or a well-known quarter.
    DISTRICT = auto()
    #: The same without its suffix, which may well be an ordinary word.
    STEM = auto()
    FOREIGN_CITY = auto()
    FOREIGN_REGION = auto()


class Name(NamedTuple):
    kind: Kind
    #: The cities that the name may stand for or lie in. An empty string is "some city not in the table".
    cities: frozenset[str]


class Gazetteer(NamedTuple):
    names: dict[str, Name]
    provinces: dict[str, str]
    #: For a district with or without its suffix, the cities that have one of that name.
    districts: dict[str, set[str]]
    #: County-level cities, with and without 市.
    county_cities: set[str]


class Mention(NamedTuple):
    start: int
    end: int
    key: str
    name: Name


_DISTRICT_SUFFIX = re.compile("(?<=..)(?:新区|[区县市镇乡])$")
_WORD = re.compile("[a-zà-ÿ]+")
_LATIN_PHRASE = re.compile(r"[a-zà-ÿ]+(?:[ ,'’.-]{1,2}[a-zà-ÿ]+){0,3}")
_LONGEST_NAME = 16


def _key(spelling: str) -> str:
    return re.sub(r"[ ,'’.-]", "", fold(spelling))


@cache
def gazetteer() -> Gazetteer:
    """Where two kinds of place share a name, the entry made later wins."""
    rows = read_table("cities")
    provinces = {row["city"]: row["province"] for row in rows}
    full, stems = defaultdict(set), defaultdict(set)
    for row in rows:
        for district in listed(fold(row["districts"])):
            full[district].add(row["city"])
            stems[_DISTRICT_SUFFIX.sub("", district)].add(row["city"])
    # Counties become cities and districts, and postings keep the old suffix.
    renamed = {stem + suffix: cities for stem, cities in stems.items() for suffix in "区县市"}
    names = {name: Name(Kind.DISTRICT, frozenset(cities)) for name, cities in (renamed | full).items()}
    names |= {
        stem: Name(Kind.DISTRICT if full.get(stem) == cities else Kind.STEM, frozenset(cities))
        for stem, cities in stems.items()
        if not (stem in full and stem.endswith("区"))
    }
    for row in read_table("abroad"):
        kind = Kind.FOREIGN_CITY if row["kind"] == "city" else Kind.FOREIGN_REGION
        names |= dict.fromkeys(map(_key, listed(row["names"])), Name(kind, frozenset()))
    for row in read_table("provinces"):
        province = row["province"]
        cities = frozenset(city for city in provinces if provinces[city] == province)
        names |= dict.fromkeys(map(_key, [province, *listed(row["spellings"])]), Name(Kind.PROVINCE, cities))
    spelled = defaultdict(set)
    for row in filter(lambda row: row["city"], rows):
        suffixed = [row["city"] + suffix for suffix in ("", "市", "地区", "盟", "县")]
        for spelling in [*suffixed, *listed(row["spellings"])]:
            # 大同县 and the like may be a county of some other city.
            if not (spelling.endswith("县") and spelling in full):
                spelled[_key(spelling)].add(row["city"])
    names |= {key: Name(Kind.CITY, frozenset(cities)) for key, cities in spelled.items()}
    county_cities = {name for city in full if city.endswith("市") for name in (city, city[:-1])}
    return Gazetteer(names, provinces, renamed | full | stems, county_cities)


def mentions(cell: str) -> Iterator[Mention]:
    """The longest known name at each position of a folded cell, left to right, without overlap."""
    names = gazetteer().names
    start = 0
    while start < len(cell):
        if phrase := _LATIN_PHRASE.match(cell, start):
            ends = [word.end() for word in _WORD.finditer(cell, start, phrase.end())]
        else:
            ends = list(range(start + 1, min(start + _LONGEST_NAME, len(cell)) + 1))
        keys = ((end, _key(cell[start:end]) if phrase else cell[start:end]) for end in reversed(ends))
        end, key = next(((end, key) for end, key in keys if key in names), (ends[0], ""))
        if key:
            yield Mention(start, end, key, names[key])
        start = end
