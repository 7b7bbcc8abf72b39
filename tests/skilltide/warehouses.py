"""Publishes a warehouse straight from a list of postings, without Spark or a tagger."""

from collections import Counter, defaultdict
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq

from ner.skills import load_skill_names
from skilltide_core.warehouse import tables
from skilltide_core.warehouse.delta import written
from skilltide_core.warehouse.long_tail import tail_statistics
from skilltide_core.warehouse.runs import Status, now
from skilltide_core.warehouse.warehouse import Warehouse

MODEL = "test-model"
_LEVELS = {"all": (), "city": ("city",), "industry": ("industry",), "city_industry": ("city", "industry")}


def publish(folder, postings, aliases=None):
    """Replace the tables in `folder` with these postings, and return the folder.

    A posting is a dict of any columns of `postings`, and `skills`: terms as a text would spell them. It gets an id, a
    title and a description that names its skills, unless it has its own. `description=None` gives one without text.
    """
    names = load_skill_names(aliases)
    rows = [_completed(number, posting, names) for number, posting in enumerate(postings)]
    originals = [row for row in rows if not row.get("duplicate_of")]
    mentions = [row | {"skill": skill, "type": kind} for row in originals for skill, kind in row["asks"].items()]
    with_text = _counts([row for row in originals if row["description"]], tables.CELL)
    contents = {
        tables.POSTINGS: rows,
        tables.POSTING_SKILLS: mentions,
        tables.POSTING_COUNTS: [
            dict(cell) | {"postings": count, "postings_with_text": with_text[cell]}
            for cell, count in _counts(originals, tables.CELL).items()
        ],
        tables.SKILL_COUNTS: [
            dict(cell) | {"postings": count}
            for cell, count in _counts(mentions, (*tables.CELL, "skill", "type")).items()
        ],
        tables.SKILL_SUMS: list(_sums(mentions)),
        tables.LONG_TAIL: list(_long_tail([row for row in originals if row["description"]])),
        tables.ANNOTATIONS: [
            {"text_id": row["text_id"], "spans": row["spans"], tables.PART: MODEL} for row in rows if row["text_id"]
        ],
    }
    warehouse = Warehouse(folder)
    with warehouse.writing(0):
        run = warehouse.begin("load", None)
        for table, content in contents.items():
            version = _commit(warehouse.stored(table), content)
            if table in tables.PINNED:
                run.versions[table.name] = version
        kept = warehouse.stored(tables.SKILL_ALIASES)
        run.versions[kept.table.name] = kept.replace_rows([{"content": names.user_content}])
        run.status, run.finished_at, run.model, run.device = Status.published, now(), MODEL, "cpu"
        run.rows_read = run.new = run.postings = len(rows)
        run.reposts = len(rows) - len(originals)
        warehouse.save(run)
    return folder


def _completed(number, posting, names):
    terms = posting.get("skills", ())
    month, city = posting.get("month"), posting.get("city")
    row = {
        "posting_id": f"p{number:07}",
        "title": "工程师",
        "description": f"岗位编号{number}。" + "".join(f"熟悉{term}。" for term in terms),
        "cities": [city] if city else [],
        "posted_on": date.fromisoformat(f"{month}-15") if month else None,
        "company_key": posting.get("company"),
        tables.PART: month or "undated-0",
    } | posting
    text = row["description"]
    skills = {term: names.resolve(term) for term in terms} if text else {}
    kinds = {term: skill.type or "tool" for term, skill in skills.items()}
    spans = [
        {"start": text.find(term), "text": term, "type": kind, "type_alone": kind, "confidence": 0.9}
        for term, kind in kinds.items()
    ]
    asks = {skill.name: kinds[term] for term, skill in skills.items()}
    return row | {"text_id": f"t{number:07}" if text else None, "spans": spans, "asks": asks}


def _counts(rows, columns):
    return Counter(tuple((column, row.get(column)) for column in (tables.PART, *columns)) for row in rows)


def _sums(mentions):
    def yearly(row, level):
        year = tables.year_of(row[tables.PART])
        return row | {tables.PART: f"{level}-{year}", "month": row.get("month") and f"{year}-01"}

    levels = [([yearly(row, level) for row in mentions], by) for level, by in tables.YEARLY_SUMS.items()]
    for rows, by in [(mentions, ()), *levels]:
        for cell, count in _counts(rows, ("month", *by, *tables.STRATA, "skill", "type")).items():
            yield dict(cell) | {"postings": count}


def _long_tail(rows):
    groups = defaultdict(list)
    for row in rows:
        for level, places in _LEVELS.items():
            if all(map(row.get, places)):
                for period in filter(None, ("all", row.get("month"))):
                    groups[level, period, *((place, row[place]) for place in places)].append(row["asks"])
    for (level, period, *places), asked in groups.items():
        spectrum = Counter(Counter(skill for asks in asked for skill in asks).values())
        group = {"level": level, "period": period, tables.PART: period, "postings": len(asked)}
        yield group | dict(places) | tail_statistics(spectrum)


def _commit(stored, rows):
    folder, parts = stored.new_folder(), defaultdict(list)
    for row in rows:
        parts[row[tables.PART]].append(row)
    for part, held in parts.items():
        (folder / f"{tables.PART}={part}").mkdir(parents=True)
        pq.write_table(pa.Table.from_pylist(held, stored.table.schema), folder / f"{tables.PART}={part}/rows.parquet")
    return stored.commit(written(folder))
