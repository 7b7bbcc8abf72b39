"""All that a score may know of a posting, whether it comes from a file or from the warehouse."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skilltide.matching.resumes import Reader
from skilltide_core.errors import SkilltideError
from skilltide_core.folding import fold
from skilltide_core.postings.fields.education import DEGREES, parse_education
from skilltide_core.postings.fields.experience import parse_experience
from skilltide_core.postings.record import ReadOptions

log = logging.getLogger("skilltide")

#: A posting is open to a résumé that has this share of its skills, soft ones aside.
OPEN_SHARE = 0.5
#: The columns of `postings` that are scored or shown.
FIELDS = (
    *("title", "company", "city", "cities", "salary_min", "salary_max"),
    *("education", "experience_years", "job_type", "url", "description"),
)
_CLAUSE_END = re.compile(r"[,;。\n!()]")
_NAMES_DEGREE = re.compile("本科|[大中]专|专科|硕士|博士|研究生|学士|学历|bachelor|master|phd")
_WISHED = re.compile("(?:学历|学位|本科|硕士|博士|研究生|以上)者?(?:优先|更佳|为佳)")
_LESSER = re.compile("大学(?!及|以上|学历)|研究所")
_NUMBER = r"[\d一二两三四五六七八九十]{1,2}"
# In 2.3年以上, the 2 numbers an item of a list.
_NAMES_YEARS = re.compile(
    rf"(?<!\d)(?<!0\.){_NUMBER}(?: ?年? ?[-~—–至到]{{1,2}} ?{_NUMBER})? ?\+? ?(?:年|years?)"
    r"(?=[ (含)及或]{0,5}以[上内下]|[^,;。\n]{0,30}(?:经[验历]|experience))(?:以[内下])?"
)
_FOR_STUDENTS = re.compile(r"实习|校招|校园招聘|应届|\d届|管培|intern\b")
_ALSO_OTHERS = re.compile("接受|欢迎|[亦均也]可|可[接招收实应]|社招")
_TAKES_STUDENTS = re.compile("(?<![不非])(?<!不接受)(?<!不考虑)(?:应届|在校|在读)|接受实习|无经验|经验不限")


@dataclass(frozen=True)
class Vacancy:
    id: Any
    fields: dict[str, Any]
    #: Every skill that it asks for, soft ones aside.
    skills: Sequence[str]


@dataclass(frozen=True)
class Demands:
    education: str | None
    years: float | None
    for_students: bool
    takes_students: bool


def read_demands(fields: dict[str, Any]) -> Demands:
    """From the board's own fields, or else from the description."""
    text = fold(fields["description"] or "")
    education, years = fields["education"], fields["experience_years"]
    if education is None:
        clauses = (
            clause for clause in _CLAUSE_END.split(text) if _NAMES_DEGREE.search(clause) and not _WISHED.search(clause)
        )
        named = [parse_education(_LESSER.sub("", clause[:200])) for clause in clauses]
        education = min(filter(None, named), key=DEGREES.index, default=None)
    if years is None and (found := _NAMES_YEARS.search(text)):
        years = parse_experience(found[0])
    title = fold(fields["title"] or "")
    named_so = fields["job_type"] == "internship" or bool(_FOR_STUDENTS.search(title))
    for_students = named_so and not _ALSO_OTHERS.search(title)
    return Demands(education, years, for_students, named_so or bool(_TAKES_STUDENTS.search(text)))


def tagged(rows: Sequence[tuple[Any, dict[str, Any]]], reader: Reader) -> list[Vacancy]:
    """From ids and some or all of `FIELDS`."""
    found = reader.extractor.skills([row["description"] or "" for _, row in rows])
    return [
        Vacancy(key, {name: row.get(name) for name in FIELDS}, [*{m["skill"] for m in skills if m["type"] != "soft"}])
        for (key, row), skills in zip(rows, found, strict=True)
    ]


def file_vacancies(path: Path, options: ReadOptions, reader: Reader, only: str | None = None) -> Iterator[Vacancy]:
    """Each posting of the file under its row's own id, or the ones with that id."""
    from skilltide_core.postings.files import open_files, read_texts

    if path.is_dir():
        raise SkilltideError(
            f"{path} is a folder.", "Give one file of postings, or load the folder with `skilltide run`."
        )
    [file] = open_files([path], options)
    ids = (key for keys, _ in read_texts(path, options) for key in keys)
    for batch in (batch for piece in file.pieces() for batch in piece.read()):
        rows = [(next(ids), row) for row in batch.select([*FIELDS, "reason", "row"]).to_pylist()]
        for _, row in rows:
            if row["reason"]:
                log.warning("%s, row %d, is left out: %s.", file.name, row["row"], row["reason"])
        yield from tagged([(key, row) for key, row in rows if not row["reason"] and only in (None, str(key))], reader)
