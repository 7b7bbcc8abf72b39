"""What each table holds. The data dictionary in the docs is generated from this file."""

from dataclasses import dataclass

import pyarrow as pa

from skilltide_core.postings.record import OBSERVED, REJECTED, STATED, column

#: Raise this with any change that an older release could misread, and migrate the tables written before it.
FORMAT_VERSION = 2

#: The partition column: the month, or for undated rows one of a few buckets. It is never null.
PART = "part"


def year_of(part: str) -> str:
    """The year, or `undated`. For a yearly partition of `skill_sums`, this is its level."""
    return part.partition("-")[0]


@dataclass(frozen=True)
class Table:
    name: str
    meaning: str
    columns: tuple[pa.Field, ...]
    key: tuple[str, ...] = ()
    #: Stored for the next run's sake, and left out of queries.
    working_columns: tuple[pa.Field, ...] = ()
    partitioned: bool = False

    @property
    def schema(self) -> pa.Schema:
        """The columns of the data files, which do not hold the partition column."""
        return pa.schema([*self.columns, *self.working_columns])


@dataclass(frozen=True)
class View:
    name: str
    meaning: str
    columns: tuple[pa.Field, ...]
    query: str


_STATED = {field.name: field for field in STATED}
_MONTH = column("month", pa.string(), "`YYYY-MM` of `posted_on`, or else of `first_seen_on`; null if undated")
_OCCUPATION = column("occupation", pa.string(), "The kind of work, as the classifier reads the title and description")
_CELL = (_MONTH, _STATED["source"], _STATED["city"], _STATED["industry"], _OCCUPATION)
_SKILL = column("skill", pa.string(), "Canonical name; a term that is not in the skill table keeps its folded spelling")
_TYPE = column("type", pa.string(), "`tool`, `expertise`, `soft`, `certificate` or `language`; one for each skill")
_ASKING = column("postings", pa.int64(), "Original postings that ask for the skill")
_TEXT_ID = column("text_id", pa.string(), "Hash of the description")
_INPUT_ID = column("input_id", pa.string(), "Hash of a file's bytes, or of a collection's address")

#: The finest group for which postings and skills are counted.
CELL = tuple(field.name for field in _CELL)
#: The columns whose mix is held fixed when shares are compared.
STRATA = ("source", "occupation")

POSTINGS = Table(
    "postings",
    "One row for each posting, reposts included.",
    (
        *STATED,
        _OCCUPATION,
        column("occupation_confidence", pa.float64(), "The classifier's probability for that occupation"),
        column("industry_predicted", pa.string(), "Where it states no industry, the section that a classifier guesses"),
        column("first_seen_on", pa.date32(), "Earliest day on which it was crawled"),
        column("last_seen_on", pa.date32(), "Latest day on which it was crawled"),
        _MONTH,
        column("duplicate_of", pa.string(), "For a repost, the `posting_id` of its original"),
        column("inherited", pa.list_(pa.string()), "Fields that an original took from its reposts"),
    ),
    key=("posting_id",),
    working_columns=(
        _TEXT_ID,
        column("advertisement_key", pa.int64(), "Hash of employer, city and bare title"),
        column("copy_key", pa.int64(), "Hash of city and bare text"),
        column("block", pa.int64(), "The group within which reposts were looked for"),
        column("sketch", pa.binary(), "MinHash of the text"),
    ),
    partitioned=True,
)

POSTING_SKILLS = Table(
    "posting_skills",
    "One row for each original posting and skill that it asks for.",
    (_STATED["posting_id"], _SKILL, _TYPE),
    key=("posting_id", "skill"),
    partitioned=True,
)

POSTING_COUNTS = Table(
    "posting_counts",
    "One row for each month, source, city, industry and occupation. Null means unknown.",
    (
        *_CELL,
        column("postings", pa.int64(), "Original postings"),
        column("postings_with_text", pa.int64(), "Those with a description: the denominator of every share"),
    ),
    key=CELL,
    partitioned=True,
)

SKILL_COUNTS = Table(
    "skill_counts",
    "The same groups, by skill. There are no subtotal rows, so a sum within one skill is right.",
    (*_CELL, _SKILL, _TYPE, _ASKING),
    key=(*CELL, "skill"),
    partitioned=True,
)

#: `skill_sums` has the partitions of `skill_counts`, and for each year (or `undated`) one named `LEVEL-YEAR` for
#: each of these levels. That tells apart `STRATA` and the level's columns, and has January as its month.
YEARLY_SUMS = {"all": (), "city": ("city",), "industry": ("industry",)}

SKILL_SUMS = Table(
    "skill_sums",
    "`skill_counts` summed by source and occupation for each month, and also by city or industry for each year.",
    SKILL_COUNTS.columns,
    partitioned=True,
)

#: A mention is one original posting that asks for one skill.
TAIL_STATISTICS = (
    column("mentions", pa.int64(), "Pairs of a posting and a skill that it asks for"),
    column("distinct_skills", pa.int64(), "Skills asked for at least once"),
    column("singleton_share", pa.float64(), "Share of those skills that only one posting asks for"),
    column("rare_share", pa.float64(), "Share of those skills that fewer than five postings ask for"),
    column("top1_share", pa.float64(), "Share of mentions held by the commonest 1% of skills, rounded up"),
    column("top20_share", pa.float64(), "Share of mentions held by the commonest 20% of skills, rounded up"),
    column("skills_for_80", pa.int64(), "Fewest skills that cover 80% of mentions"),
    column("gini", pa.float64(), "Gini coefficient of mentions over skills; 0 when all are equally common"),
    column("entropy", pa.float64(), "Shannon entropy of mentions over skills, in bits"),
    column("zipf_exponent", pa.float64(), "Minus the least-squares slope of log mentions on log rank"),
    column("chao1", pa.float64(), "Estimated skills, seen and unseen (bias-corrected Chao1)"),
    column("rarefied_skills", pa.float64(), "Expected distinct skills in 1,000 mentions; null with fewer mentions"),
)

LONG_TAIL = Table(
    "long_tail",
    "How demand spreads over skills. A posting of unknown city or industry counts only at levels without that column.",
    (
        column("level", pa.string(), "`all`, `city`, `industry` or `city_industry`"),
        column("period", pa.string(), "A month, or `all`, which includes undated postings"),
        column("city", pa.string(), "Null unless the level has it"),
        column("industry", pa.string(), "Null unless the level has it"),
        column("postings", pa.int64(), "Original postings with a description"),
        *TAIL_STATISTICS,
    ),
    key=("level", "period", "city", "industry"),
    partitioned=True,
)

REJECTS = Table("rejects", "One row for each input row that became no posting.", (*REJECTED, _INPUT_ID))

INPUTS = Table(
    "inputs",
    "One row for each file or collection loaded.",
    (
        _INPUT_ID,
        column("name", pa.string(), "Its path or address when it was loaded, without credentials"),
        column("reading", pa.string(), "Hash of how it was read; a file is read again only when this differs"),
        column("rows_read", pa.int64(), "Rows in its last reading"),
        column("rows_rejected", pa.int64(), "Rejected rows among those"),
        column("watermark", pa.string(), "For a collection, the server's time up to which it has been read"),
    ),
    key=("input_id",),
)

RUNS = Table(
    "runs",
    "One row for each run. Readers see the versions of the published run with the highest number.",
    (
        column("number", pa.int64(), "Order in which runs began"),
        column("run_id", pa.string(), "The name given with `--run`, or a generated one"),
        column("operation", pa.string(), "`load`, `forget` or `maintain`"),
        column("reads", pa.string(), "What a load read: `files`, `collection`, or `days` of a collection"),
        column("status", pa.string(), "`unfinished`, `failed`, `published`, `rolled_back` or `expired`"),
        column("base", pa.int64(), "Number of the published run that it builds on"),
        column("started_at", pa.string(), "ISO 8601, in UTC"),
        column("finished_at", pa.string(), "ISO 8601, in UTC"),
        column("rows_read", pa.int64(), "Input rows: the sum of the next four columns"),
        column("new", pa.int64(), "Rows that gave a posting not seen before"),
        column("updated", pa.int64(), "Rows that said something different of a posting already seen"),
        column("already_known", pa.int64(), "Rows that said nothing new"),
        column("rejected", pa.int64(), "Rows that went to `rejects`"),
        column("reposted", pa.int64(), "By how many the reposts grew"),
        column("postings", pa.int64(), "Postings in the warehouse afterwards"),
        column("reposts", pa.int64(), "Reposts among them"),
        column("device", pa.string(), "`cpu` or `cuda`"),
        column("model", pa.string(), "Identifies the tagger and the kind of device"),
        column("posting_rules", pa.string(), "Hash of the classifiers, the repost rules and the employer aliases"),
        column("skill_rules", pa.string(), "Hash of the skill table and the user's aliases"),
        column("error", pa.string(), "Why it failed"),
        column("sources", pa.string(), "JSON: new and updated rows for each source"),
        column("not_understood", pa.string(), "JSON: for each field, rows whose value no parser could read"),
        column("checks", pa.string(), "JSON: name, result and detail of each check"),
        column("timings", pa.string(), "JSON: seconds for each finished step"),
        column("versions", pa.string(), "JSON: the Delta version of each table"),
    ),
    key=("number",),
    working_columns=(column("handed", pa.string(), "JSON: the versions that each step began with"),),
)

OBSERVATIONS = Table("observations", "Every different thing that an input said of a posting.", (*OBSERVED, _TEXT_ID))

SIGHTINGS = Table(
    "sightings",
    "Which inputs hold which observations, so that one input can be removed alone.",
    (_INPUT_ID, column("observation_id", pa.string(), "The observation")),
)

SKILL_ALIASES = Table(
    "skill_aliases",
    "The user's alias file that the counts were built with, so that questions read skills' names in the same way.",
    (column("content", pa.binary(), "Its bytes; none if there was no file"),),
)

SPAN = pa.struct(
    [
        ("start", pa.int32()),
        ("text", pa.string()),
        ("type", pa.string()),
        ("type_alone", pa.string()),
        ("confidence", pa.float32()),
    ]
)

ANNOTATIONS = Table(
    "annotations",
    "The spans in each text, partitioned by model. No run pins it, so a failed run's tagging is kept.",
    (_TEXT_ID, column("spans", pa.list_(SPAN), "As the tagger found them, before any skill alias is applied")),
    partitioned=True,
)


def _skills_by(place: str) -> View:
    return View(
        f"skills_by_{place}",
        f"One row for each month, {place} and skill. Null means unknown.",
        (
            _MONTH,
            _STATED[place],
            _SKILL,
            _TYPE,
            _ASKING,
            column("total_postings", pa.int64(), f"Original postings with a description in that month and {place}"),
            column("share", pa.float64(), "`postings / total_postings`"),
            column("location_quotient", pa.float64(), "`share` over the skill's share of all that month's postings"),
        ),
        f"""
        SELECT asked.month, asked.{place}, skill, type, postings, total_postings, postings / total_postings AS share,
               (postings / total_postings) / (month_postings / month_total) AS location_quotient
        FROM (SELECT month, {place}, skill, type, sum(postings)::BIGINT AS postings,
                     sum(sum(postings)) OVER (PARTITION BY month, skill) AS month_postings
              FROM skill_counts GROUP BY month, {place}, skill, type) asked
        JOIN (SELECT month, {place}, sum(postings_with_text)::BIGINT AS total_postings,
                     sum(sum(postings_with_text)) OVER (PARTITION BY month) AS month_total
              FROM posting_counts GROUP BY month, {place}) totals
          ON asked.month IS NOT DISTINCT FROM totals.month AND asked.{place} IS NOT DISTINCT FROM totals.{place}
        """,
    )


VIEWS = (_skills_by("city"), _skills_by("industry"))
PUBLIC = (POSTINGS, POSTING_SKILLS, POSTING_COUNTS, SKILL_COUNTS, LONG_TAIL, REJECTS, INPUTS, RUNS)
INTERNAL = (OBSERVATIONS, SIGHTINGS, ANNOTATIONS, SKILL_SUMS, SKILL_ALIASES)
#: The tables whose versions a run pins.
PINNED = tuple(table for table in (*PUBLIC, *INTERNAL) if table not in (RUNS, ANNOTATIONS))
