"""A large market made from real postings: python -m benchmarks.market POSTINGS.parquet N OUTPUT.csv [--nights K]

The market is the real postings over and over. Each pass, a generation, rewords every sentence in its own way, so
sentences repeat within it just as they do in the real ones, and do not repeat between generations. Each also has
employers and rare titles of its own, and each after the first coins skills.
Rows are written in random order, which suits no cache.
"""

import argparse
import re
from collections.abc import Iterable, Iterator
from copy import copy
from datetime import date
from itertools import chain
from math import ceil
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from ner.arrays import offsets_of, ranges
from ner.sentences import split_sentences
from skilltide_core.postings.fields.tables import read_table

CITIES = 336
FIRST_DAY, DAYS = date(2022, 1, 1), 1096
UNDATED_SHARE = 0.1
#: The share of a night's rows that repeat old postings: half as reposts, half as the same postings crawled again.
AGAIN_SHARE = 0.3
#: A posting that comes again does so after this many days on average.
MEAN_DAYS_BETWEEN = 30

_KEPT = ("site", "industry", "category", "salary", "education", "experience", "tags")
_BATCH_ROWS = 10_000
#: A sentence as common as this is a heading or a stock phrase, and is the same in every generation.
_STOCK = 100
_ENDINGS = (
    "等",
    "即可",
    "为宜",
    "均可",
    "为主",
    "之类",
    "方面",
    "为佳",
    "亦可",
    "皆可",
    "也可",
    "更好",
    "尤佳",
    "等等",
)
_CUE = re.compile("熟悉|精通|掌握|了解")
#: The real vocabulary grows as this power of the number of postings, from a tenth of them to all.
_HEAPS_EXPONENT = 0.6
#: To double the first generation's vocabulary, this share of the sentences with a cue must name a coined skill.
_COINING = 0.62
#: The share of those sentences whose skill no other names. The rest draw theirs from a Zipf law.
_COINED_ONCE = 0.7
_SYLLABLES = pa.array([first + second for first in "bcdfghjklmnprstvwxyz" for second in "aeiou"])
_NAMES = pa.array(list("华泰恒瑞鑫宏达盛隆康安嘉信德诚远博凯腾辉宇翔锦程润丰源昌顺和正明"))


def chance(*keys: np.ndarray | int) -> np.ndarray:
    """A number from 0 to 1 that depends only on the keys, so any row can be made without the others."""
    mixed = np.zeros(1, np.uint64)
    for key in keys:
        mixed = (mixed + np.asarray(key).astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
        mixed ^= mixed >> np.uint64(29)
    return (mixed >> np.uint64(11)) / 2**53


def _spelt(numbers: np.ndarray, digits: pa.Array, places: int) -> pa.Array:
    return _joined(*(digits.take(numbers // len(digits) ** place % len(digits)) for place in range(places)))


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _numbered(values: pa.Array) -> np.ndarray:
    return values.dictionary_encode(null_encoding="encode").indices.to_numpy()


class Texts:
    """The real descriptions, cut at the places where a generation adds its words."""

    def __init__(self, texts: list[str]) -> None:
        found = split_sentences(texts)
        bounds = np.searchsorted(found.text, np.arange(len(texts) + 1)).tolist()
        starts, pieces = found.start.tolist(), list[tuple[str, str, str | None]]()
        for text, first, stop in zip(texts, bounds, bounds[1:], strict=False):
            done = 0
            for sentence, start in zip(found.strings[first:stop], starts[first:stop], strict=True):
                end = start + len(sentence) - 1
                cut = cue.end() if (cue := _CUE.search(text, start, end)) else end
                pieces.append((text[done:cut], text[cut:end], sentence))
                done = end
            pieces.append((text[done:], "", None))
        self._heads, self._tails, sentences = (pa.array(column, pa.string()) for column in zip(*pieces, strict=True))
        self._offsets = offsets_of(np.diff(bounds) + 1)
        self._sentences = _numbered(sentences)
        self._varies = np.bincount(self._sentences)[self._sentences] < _STOCK
        self._has_cue = pc.binary_length(self._tails).to_numpy() > 0

    def reworded(self, real: np.ndarray, generations: np.ndarray, seed: int) -> pa.Array:
        counts = self._offsets[real + 1] - self._offsets[real]
        pieces, generation = ranges(self._offsets[real], counts), np.repeat(generations, counts)
        sentence, varies = self._sentences[pieces], self._varies[pieces]
        turn, laps = (sentence + generation + seed) % len(_ENDINGS), generation // len(_ENDINGS)
        ending = _joined(pa.array(_ENDINGS).take(turn), pc.if_else(laps > 0, _spelt(laps, _NAMES, 1), ""))
        growth = (generation + 1.0) ** _HEAPS_EXPONENT - np.maximum(generation, 1) ** _HEAPS_EXPONENT
        coins = chance(seed, 1, sentence, generation) < _COINING * growth
        rank = np.minimum(chance(seed, 2, sentence, generation) ** -8, 1e17).astype(np.int64)
        is_once = chance(seed, 10, sentence, generation) < _COINED_ONCE
        drawn = np.where(is_once, chance(seed, 11, sentence, generation), chance(seed, 3, rank))
        word = _spelt((drawn * len(_SYLLABLES) ** 4).astype(np.int64), _SYLLABLES, 4)
        coined = pc.if_else(coins & varies & self._has_cue[pieces], _joined(pc.ascii_capitalize(word), "、"), "")
        parts = _joined(self._heads.take(pieces), coined, self._tails.take(pieces), pc.if_else(varies, ending, ""))
        return pc.binary_join(pa.ListArray.from_arrays(offsets_of(counts).astype(np.int32), parts), "")


class Market:
    """Posting number `n` is real posting `n % len(real)` in generation `n // len(real)`."""

    def __init__(self, real_postings: Path, size: int, seed: int = 0) -> None:
        table = pq.read_table(real_postings, columns=["title", "company", "city", "description", *_KEPT])
        order = np.random.default_rng(seed).permutation(len(table))
        self._real = {name: table[name].take(order).combine_chunks() for name in table.column_names}
        self.size, self._seed = size, seed
        self._texts = Texts(self._real["description"].fill_null("").to_pylist())
        titles, employers, cities, texts = map(_numbered, map(self._real.get, table.column_names[:4]))
        self._is_rare_title = np.bincount(titles)[titles] < 3
        # What reposts have in common, and so what their city and first day must follow from.
        owner = np.where(self._real["company"].is_null().to_numpy(False), len(table) + texts, employers)
        self._office, self._advertisement = owner * len(table) + cities, owner * len(table) + titles
        named = pc.value_counts(self._real["city"].drop_null()).to_pylist()
        usual = {city["values"]: city["counts"] for city in named}
        names = [row["city"] for row in read_table("cities")[:CITIES]]
        self._cities = pa.array(sorted(names, key=lambda name: -usual.get(name, 0)))
        weights = np.cumsum(1 / np.arange(1, CITIES + 1))
        self._city_bounds = weights / weights[-1]

    @property
    def _generations(self) -> int:
        return ceil(self.size / len(self._office))

    def first(self, size: int) -> Self:
        """A market of another size, from the same postings."""
        other = copy(self)
        other.size = size
        return other

    def backfill(self) -> Iterator[pa.RecordBatch]:
        numbers = np.random.default_rng(self._seed).permutation(self.size)
        for part in np.array_split(numbers, 1 + self.size // _BATCH_ROWS):
            days = self._days(part)
            yield self._rows(part, part, days, days + 1)

    def night(
        self, night: int, size: int, again: float = AGAIN_SHARE, mean_days: float = MEAN_DAYS_BETWEEN
    ) -> Iterator[pa.RecordBatch]:
        """The crawl of that day after the market's last. Its new postings are by employers that the market knows."""
        random, today = np.random.default_rng([self._seed, night]), DAYS + night
        repeated, recrawled = round(size * again), round(size * again / 2)
        days = self._days(np.arange(self.size))
        dated = np.exp((days - DAYS) / mean_days)
        weights = np.where(np.isnan(days), np.nanmean(dated), dated)
        old = random.choice(self.size, repeated, replace=False, p=weights / weights.sum())
        first = self._generations * len(self._office) + night * size
        numbers, now = np.arange(first, first + size), np.full(size, float(today))
        # Where the board gives no date and the crawler no time, a posting stays undated.
        now[:repeated][np.isnan(days[old])] = now[repeated:][random.random(size - repeated) < UNDATED_SHARE] = np.nan
        yield self._rows(old[:recrawled], old[:recrawled], days[old[:recrawled]], now[:recrawled], edited=True)
        yield self._rows(old[recrawled:], numbers[recrawled:repeated], now[recrawled:repeated], now[recrawled:repeated])
        yield self._rows(numbers[repeated:], numbers[repeated:], now[repeated:], now[repeated:])

    def _days(self, numbers: np.ndarray) -> np.ndarray:
        """Days since the first, or NaN. Copies of an advertisement follow it, mostly within the repost window."""
        generation, real = np.divmod(numbers, len(self._office))
        first = chance(self._seed, 4, self._advertisement[real], generation) * DAYS
        days = np.floor(first - MEAN_DAYS_BETWEEN * np.log1p(-chance(self._seed, 5, numbers))) % DAYS
        return np.where(chance(self._seed, 6, numbers) < UNDATED_SHARE, np.nan, days)

    def _rows(
        self, numbers: np.ndarray, ids: np.ndarray, posted: np.ndarray, crawled: np.ndarray, edited: bool = False
    ) -> pa.RecordBatch:
        generation, real = np.divmod(numbers, len(self._office))
        columns = {name: values.take(real) for name, values in self._real.items()}
        lineage = generation % self._generations
        name = _spelt(lineage, _NAMES, 2)
        place = np.searchsorted(self._city_bounds, chance(self._seed, 7, self._office[real], lineage))
        columns |= {
            "id": _joined("J", pa.array(10**9 + ids * 7919).cast(pa.string())),
            "title": pc.if_else(self._is_rare_title[real], _joined(columns["title"], "-", name), columns["title"]),
            "company": _joined(name, columns["company"]),
            "city": pc.if_else(columns["city"].is_null(), None, self._cities.take(place)),
            "description": self._texts.reworded(real, generation, self._seed),
            "posted_at": self._times(posted, ids),
            "crawled_at": self._times(crawled, ids + 1),
        }
        if edited:
            changed = _joined(columns["description"], "\n熟悉Excel者优先")
            columns["description"] = pc.if_else(chance(self._seed, 8, ids) < 0.1, changed, columns["description"])
        return pa.record_batch(columns)

    def _times(self, days: np.ndarray, ids: np.ndarray) -> pa.Array:
        seconds = ((FIRST_DAY - date(1970, 1, 1)).days + days + chance(self._seed, 9, ids)) * 86400
        return pa.array(np.floor(seconds), from_pandas=True).cast(pa.int64()).cast(pa.timestamp("s"))


def write(batches: Iterator[pa.RecordBatch], path: Path) -> int:
    """Write a CSV file, and return the characters in its descriptions."""
    first, characters = next(batches), 0
    with pyarrow.csv.CSVWriter(path, first.schema) as file:
        for batch in chain([first], batches):
            file.write(batch)
            characters += pc.sum(pc.utf8_length(batch["description"]), min_count=0).as_py()
    return characters


def repeated_share(batches: Iterable[pa.RecordBatch]) -> float:
    """Of the sentences in the distinct descriptions, the share that have come before."""
    seen: set[int] = set()
    hashes = []
    for batch in batches:
        texts = [text for text in set(batch["description"].drop_null().to_pylist()) if hash(text) not in seen]
        seen.update(map(hash, texts))
        hashes.append(np.fromiter(map(hash, split_sentences(texts).strings), np.int64))
    return float(np.mean(np.diff(np.sort(np.concatenate(hashes))) == 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("postings", type=int)
    parser.add_argument("output", type=Path)
    parser.add_argument("--nights", type=int, default=0, help="Also write this many files of 30,000, beside it.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--check", action="store_true", help="Measure how many sentences repeat.")
    given = parser.parse_args()
    market = Market(given.file, given.postings, given.seed)
    print(f"{given.output}: {write(market.backfill(), given.output):,} characters")
    for night in range(given.nights):
        write(market.night(night, 30_000), given.output.with_stem(f"{given.output.stem}-night-{night + 1}"))
    if given.check:
        real, made = map(repeated_share, (pq.ParquetFile(given.file).iter_batches(_BATCH_ROWS), market.backfill()))
        print(f"Repeated sentences: {made:.1%}, and {real:.1%} in the real postings")


if __name__ == "__main__":
    main()
