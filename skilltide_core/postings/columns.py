"""Which column holds which field, going by the spellings in `data/columns.csv` and the user's `--map`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from skilltide_core.data_tables import read_rows
from skilltide_core.errors import SkilltideError
from skilltide_core.folding import fold
from skilltide_core.postings.fields.contacts import mask_contacts
from skilltide_core.postings.wildcards import wildcards

FIELDS = (
    *("id", "url", "source", "title", "company", "stock_code", "description", "duties", "requirements", "skills"),
    *("city", "industry", "category", "job_type", "posted_on", "crawled_at", "education", "experience", "headcount"),
    *("salary", "salary_min", "salary_max", "salary_unit", "salary_months", "currency", "benefits", "summary"),
)
#: A table needs one of these.
TEXT_FIELDS = ("description", "duties", "requirements")
#: The user's `--map`, in a form that can be hashed.
Overrides = tuple[tuple[str, str], ...]

_LONGEST_HEADER = 200
_BRACKETS = re.compile(r"[(\[【][^()\[\]【】]*[)\]】]")
_NOT_NAME = re.compile(r"[\W_]+")
_NOT_PATTERN = re.compile(r"[^\w*]+|_")
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=[^\x00-\x7f])|(?<=[^\x00-\x7f])(?=[A-Za-z])")
_HAN = re.compile(r"[\u3400-\u9fff]{2,}")
_WRAPPER = re.compile(
    r"(?:source|data|result|item|fields|job|position|posting|zp|info|detail(?:s|ed)?|base|basic|card|state|_)++\."
)
_UNIT = re.compile(r"[_ /](?:k|w|yuan|rmb|cny|千元?|万元?|元)(?:/[年月日天])?$|(?<=[\u4e00-\u9fff])k$")
_OF_THE_COMPANY = re.compile("公司|企业|单位|company|employer")
_IN_COMPANY = re.compile(r"\w*(?:comp|brand|employer)\w*\.((?:comp|brand|industry)\w*)(?:\.name)?")
_AFFIXES = re.compile(
    "^(?:job|position|职位|岗位|招聘)|(?<=..)(?:raw|text|str|string|clean|cleaned|cn|zh|name|list|原文)$"
)
#: pandas calls a second `职位描述` column `职位描述.1`.
_COPY = re.compile(r"\.\d*$")
_LEAF = re.compile(r"\.(?:name|display|text|label|value|title|items\.name)$")


@dataclass(frozen=True, eq=False)
class Layout:
    """What the columns of a header hold. Columns are given by position."""

    names: tuple[str, ...]
    #: For each field found, its columns, best first.
    fields: Mapping[str, tuple[int, ...]]
    #: Recruiters' names and contact details, which are never stored.
    contacts: frozenset[int]
    #: All but the contacts, row counters and scrapers' bookkeeping, each with a name of its own.
    kept: Mapping[int, str]
    #: The description's header (`info`, `内容`) might also stand over something else.
    doubtful: bool

    @cached_property
    def texts(self) -> tuple[int, ...]:
        """The columns of the description, the duties and the requirements."""
        return self._columns(*TEXT_FIELDS)

    @cached_property
    def further_texts(self) -> tuple[int, ...]:
        """The columns that follow the description, in order."""
        return self._columns("duties", "skills", "requirements") if self.texts else ()

    @cached_property
    def summaries(self) -> tuple[int, ...]:
        """The columns whose cells may list several facts."""
        return self._columns("summary", "experience", "education", "city")

    @cached_property
    def traditional(self) -> bool:
        """Whether the header is in traditional script."""
        return any(fold(word) != word for name in self.names for word in _HAN.findall(name))

    def _columns(self, *fields: str) -> tuple[int, ...]:
        return tuple(index for field in fields for index in self.fields.get(field, ()))


def header_key(name: str) -> str:
    """`Job Title`, `job_title` and `jobTitle` are one spelling, and so are the two Chinese scripts."""
    return _NOT_NAME.sub("", _folded(name))


@lru_cache(maxsize=1024)
def layout_of(header: tuple[str, ...], overrides: Overrides = ()) -> Layout:
    names = tuple(" ".join(name.replace("\ufeff", "").split()) for name in header)
    chosen = {field: _named(names, column) for field, column in overrides if not column or _named(names, column)}
    taken = {index for indexes in chosen.values() for index in indexes}
    found: dict[str, list[int]] = {}
    # Neither the order of the columns nor their letter case decides which of two is preferred.
    for index in sorted(range(len(names)), key=lambda index: (_meaning(names[index])[1], header_key(names[index]))):
        if index not in taken:
            found.setdefault(_meaning(names[index])[0], []).append(index)
    maybe = found.pop("maybe_description", [])
    contacts = frozenset(found.get("contact", ()))
    dropped = contacts.union(found.get("ignore", ()))
    found |= chosen
    if found.get("description") and "skills" not in chosen:
        found.pop("skills", None)
    doubtful = bool(maybe) and "description" not in found and "duties" not in found
    if doubtful:
        found["description"] = maybe
    if "summary" not in chosen:
        found["summary"] = found.get("summary", []) + maybe
    fields = {field: tuple(found[field]) for field in FIELDS if found.get(field)}
    kept = _distinct((index, name) for index, name in enumerate(names) if index not in dropped)
    return Layout(names, fields, contacts, kept, doubtful and "requirements" not in fields)


def field_of(name: str) -> str:
    """The field that a header spells; else `maybe_description`, `contact`, `ignore` or `other`."""
    return _meaning(name)[0]


def is_spelling(cell: str) -> bool:
    """Whether the cell is, exactly, a header in the table."""
    return len(cell) < 40 and header_key(cell) in _spellings()[0]


def header_score(cells: Sequence[str], overrides: Overrides) -> tuple[int, int]:
    """Higher for a row that looks more like the header: the fields that it names, then its filled cells."""
    named = {field_of(cell) for cell in cells if len(cell) < 60 and _exact_meaning(cell)} - {"ignore"}
    named |= {field for field, column in overrides if has_column([cell[:_LONGEST_HEADER] for cell in cells], column)}
    return len(named), sum(bool(cell.strip()) for cell in cells)


def has_column(names: Sequence[str], column: str) -> bool:
    return bool(_named(names, column))


def no_description(name: str, columns: Iterable[str]) -> SkilltideError:
    return SkilltideError(
        f"{name} has no column with the job description.",
        f"Columns found: {listed(columns)}",
        "Name it with --map description=COLUMN.",
    )


def listed(columns: Iterable[str]) -> str:
    names = [name for name in dict.fromkeys(columns) if name]
    shown = ", ".join("".join(filter(str.isprintable, mask_contacts(name[:200])[:40])) for name in names[:100])
    return shown + (" and more" if len(names) > 100 else "") or "none"


def _folded(name: str) -> str:
    return name.lower() if name.isascii() else fold(name)


def _named(names: Sequence[str], column: str) -> list[int]:
    if not column:
        return []
    exact = [index for index, name in enumerate(names) if name == column]
    return exact or [index for index, name in enumerate(names) if header_key(name) == header_key(column)]


def _distinct(named: Iterable[tuple[int, str]]) -> dict[int, str]:
    seen: dict[str, int] = {}
    names = {}
    for index, name in named:
        seen[name] = seen.get(name, 0) + 1
        names[index] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


def _meaning(name: str) -> tuple[str, int]:
    return _short_meaning(name) if len(name) <= _LONGEST_HEADER else ("other", 10**6)


@lru_cache(maxsize=8192)
def _short_meaning(name: str) -> tuple[str, int]:
    """The field, and the rank of this spelling in the table."""
    exact, patterns = _spellings()
    key = header_key(name)
    if not key or name == "_id" or name.startswith("_id."):
        return "ignore", 0
    if meaning := _exact_meaning(name):
        return meaning
    *outer, inner = _COPY.sub("", name).split(".")
    for rank, (field, pattern) in enumerate(patterns, len(exact)):
        # All that lies in a recruiter or a company is theirs, but not all that lies in `jobDetail` is the description.
        for part in [name, *outer, inner] if field == "contact" else [name if field == "other" else inner]:
            # `hr_*` is to match `hrName` and `HR职位`, but not `href`.
            words = "_".join(filter(None, map(_folded, _WORD_BREAK.split(part))))
            if pattern.match(header_key(part)) or pattern.match(words):
                return field, rank
    return "other", 10**6


def _exact_meaning(name: str) -> tuple[str, int] | None:
    folded = _folded(name).strip()
    meaning = next(filter(None, (_spellings()[0].get(_NOT_NAME.sub("", text)) for text in _readings(folded))), None)
    is_text = meaning and meaning[0] in (*TEXT_FIELDS, "maybe_description")
    return None if is_text and _OF_THE_COMPANY.search(folded) else meaning


def _readings(name: str) -> Iterator[str]:
    """The header, then without its notes, units, translation, enclosing objects or words that add nothing."""
    yield name
    yield (name := _UNIT.sub("", _BRACKETS.sub("", name).strip()))
    chinese = _HAN.findall(name)
    if len(chinese) == 1 and _NOT_NAME.sub("", name.replace(chinese[0], "")) in _translations(chinese[0]):
        yield chinese[0]
    yield _LEAF.sub("", name)
    while wrapper := _WRAPPER.match(name):
        yield (name := name[wrapper.end() :])
        yield _LEAF.sub("", name)
    if inner := _IN_COMPANY.fullmatch(name):
        yield inner[1]
    # `page_text` and `job_index` are not to be dropped as `page` and `index` are.
    if _spellings()[0].get(bare := _AFFIXES.sub("", _NOT_NAME.sub("", name)), ("ignore",))[0] != "ignore":
        yield bare


def _translations(spelling: str) -> set[str]:
    exact = _spellings()[0]
    return {key for key, (field, _) in exact.items() if field == exact[spelling][0]} if spelling in exact else set()


@cache
def _spellings() -> tuple[dict[str, tuple[str, int]], list[tuple[str, re.Pattern[str]]]]:
    exact: dict[str, tuple[str, int]] = {}
    patterns = []
    for row in read_rows(Path(__file__).parent / "data" / "columns.csv"):
        field, spellings = row["field"], row["spellings"].split()
        for spelling in spellings:
            if "*" not in spelling:
                exact.setdefault(_NOT_NAME.sub("", spelling.lower()), (field, len(exact)))
        if starred := [spelling.lower() for spelling in spellings if "*" in spelling]:
            inside = [_NOT_PATTERN.sub("", spelling) for spelling in starred if not re.search(r"_\*|\*_", spelling)]
            patterns.append((field, wildcards({*starred, *inside})))
    return exact, patterns
