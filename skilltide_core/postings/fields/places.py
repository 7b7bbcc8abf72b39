"""The prefecture-level cities that a cell names."""

import re
from itertools import pairwise
from typing import NamedTuple

from skilltide_core.folding import fold
from skilltide_core.postings.fields.cells import readable
from skilltide_core.postings.fields.gazetteer import Kind, Mention, gazetteer, mentions


class Place(NamedTuple):
    city: str | None
    cities: tuple[str, ...]
    province: str | None


class _Site(NamedTuple):
    """One place in a list of places, however many names it is given by."""

    first: Mention
    #: The cities that it may be in. Each further name narrows them: 江苏, then 鼓楼区, then 南京.
    possible: frozenset[str]


_FOREIGN = (Kind.FOREIGN_CITY, Kind.FOREIGN_REGION)
_PART_OF_CITY = (Kind.DISTRICT, Kind.STEM)
# Streets and landmarks are named after other cities: 南京西路 is in 上海.
_STREET = re.compile(
    r"[东西南北中]?[一二三四五六七八九十]?(?:路|大?街(?!道)|大道|道|巷|公园|广场|大厦|银行|花园|门(?!店))|(?<=市)场"
    r"| (?:(?:east|west|north|south|middle|dong|xi|nan|bei|zhong) )?"
    r"(?:road|rd|street|st|avenue|ave|lu|park|district|county|town)\b"
)
_SUFFIXED = re.compile("市(?!场)|[省区县]")
_BEFORE_NAME = re.compile(r"(?:^|[\W\d_a-z丨]|中国|地[点址区]|城市|位于|总部|[在驻或和及与])$")
_AFTER_STEM = re.compile(r"$|[\W丨]|经济|经开|高新|开发|工业|新[区城]|地区|周边|.{2,3}(?:镇|街道)")
_LIST_SEPARATOR = re.compile(r"(?:[、,;/|丨&+\n或和及与 ]|或者)\W{0,4}$")
_FOREIGN_SEPARATOR = re.compile(r"[、;|丨/\n]|(?<=[一-鿿])[, ]| or ")
_AMERICAN_STATE = re.compile(
    r"[a-z], ?(?:A[KLRZ]|C[AOT]|D[CE]|FL|GA|I[ADLN]|K[SY]|M[ADEINST]|N[CDEHJVY]|O[HKR]|PA|TX|UT|VA|W[AI])\b"
)


def parse_place(typed: str) -> Place | None:
    """`city` and `province` are those of the first place named, so both are None when that one is abroad."""
    text = readable(typed)
    cell = fold(text)
    named = _named(cell)
    places = [place for site in _sites(cell, named) if (place := _place(text, site))]
    if not any(place.province for place in places):
        return _abroad(text, named) if places or _AMERICAN_STATE.search(text) else None
    return places[0]._replace(cities=tuple(dict.fromkeys(city for place in places for city in place.cities)))


def _named(cell: str) -> list[Mention]:
    """The mentions that name a place, and are not part of a street's name or of some other word."""
    kept: list[Mention] = []
    every = list(mentions(cell))
    starting_at = {mention.start: mention for mention in every}
    for mention in every:
        following = starting_at.get(mention.end)
        holds_following = following and _may_lie_in(following) & mention.name.cities
        follows_name = kept and kept[-1].end == mention.start
        has_suffix = _SUFFIXED.match(cell, mention.end - 1) and len(mention.key) > 2
        stands_out = has_suffix and mention.name.kind in (Kind.CITY, Kind.PROVINCE)
        if not (has_suffix or holds_following) and _STREET.match(cell, mention.end):
            continue
        if not (follows_name or stands_out or _BEFORE_NAME.search(cell[max(mention.start - 2, 0) : mention.start])):
            continue
        ordinary_word = mention.name.kind is Kind.STEM or (
            mention.name.kind is Kind.CITY and not has_suffix and "" in gazetteer().districts.get(mention.key, ())
        )
        if not ordinary_word or follows_name or holds_following or _AFTER_STEM.match(cell, mention.end):
            kept.append(mention)
    return kept


def _may_lie_in(mention: Mention) -> frozenset[str]:
    """Its own cities, and those with a district of its name: after 北京, 朝阳 is not the city in 辽宁."""
    return (mention.name.cities | gazetteer().districts.get(mention.key, set())) - {""}


def _sites(cell: str, named: list[Mention]) -> list[_Site]:
    sites = [_Site(first, first.name.cities) for first in named[:1]]
    for last, mention in pairwise(named):
        site, gap = sites[-1], cell[last.end : mention.start]
        # After 、 a name is taken in its first meaning only: 大连、中山 is two cities.
        narrowed = site.possible & (mention.name.cities if "、" in gap else _may_lie_in(mention))
        if not narrowed and last is site.first and "、" not in gap:
            narrowed = _other_meanings(last) & mention.name.cities
        if narrowed:
            sites[-1] = site._replace(possible=narrowed)
        elif _starts_another(last, mention, cell):
            sites.append(_Site(mention, mention.name.cities))
    return sites


def _other_meanings(mention: Mention) -> frozenset[str]:
    """Where a city's name may point instead: 吉林 is a province too, and 朝阳 a district of 北京."""
    province = gazetteer().names.get(f"{mention.key}省")
    return province.cities if province else _may_lie_in(mention)


def _starts_another(last: Mention, mention: Mention, cell: str) -> bool:
    """Whether a name outside the place before it is a second place, or only a quarter that shares a famous name."""
    gap = cell[last.end : mention.start]
    in_list = bool(_LIST_SEPARATOR.search(gap))
    if mention.name.kind in _PART_OF_CITY:
        # 上海、昆山 lists two places, but 上海 大宁 is one.
        return "、" in gap or (in_list and mention.key in gazetteer().county_cities)
    if in_list or (mention.name.kind is Kind.CITY and mention.key.endswith("市")):
        return True
    if last.name.kind in _PART_OF_CITY or len(gap) > 1:
        return False
    # 北京-上海 and 北京上海深圳, but not 上海中山医院.
    whole = _AFTER_STEM.match(cell, mention.end) or cell[mention.end : mention.end + 2] in gazetteer().provinces
    return mention.name.kind is Kind.CITY and bool(whole)


def _place(text: str, site: _Site) -> Place | None:
    if site.first.name.kind in _FOREIGN:
        return Place(None, (text[site.first.start : site.first.end],), None)
    provinces = {gazetteer().provinces[city] for city in site.possible}
    if len(provinces) > 1 or "" in provinces:
        return None
    city = next(iter(site.possible)) if len(site.possible) == 1 else None
    return Place(city, (city,) if city else (), provinces.pop())


def _abroad(text: str, named: list[Mention]) -> Place:
    """Each place as typed. A comma parts `New York, London` but not `London, UK`."""
    cities = [text[mention.start : mention.end] for mention in named if mention.name.kind is Kind.FOREIGN_CITY]
    pieces = [piece.strip() for piece in _FOREIGN_SEPARATOR.split(text) if piece.strip()]
    if len(cities) > len(pieces) or any(re.search(r"经验|\d[kK千万]", piece) for piece in pieces):
        pieces = [text[mention.start : mention.end] for mention in named if mention.name.kind in _FOREIGN]
    return Place(None, tuple(dict.fromkeys(pieces)), None)
