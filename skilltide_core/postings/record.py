"""The record that every reader produces and every step works on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol

import pyarrow as pa


def column(name: str, kind: pa.DataType, meaning: str) -> pa.Field:
    """A column with the description that the data dictionary prints."""
    return pa.field(name, kind, metadata={"comment": meaning})


#: What an input row says about its posting.
STATED = [
    column("posting_id", pa.string(), "Hash of the canonical URL; else of board, employer and id; else of the row"),
    column("source", pa.string(), "The board: a column, the URL's host or `--source`"),
    column("url", pa.string(), "Canonical URL, without tracking parameters"),
    column("title", pa.string(), "Job title"),
    column("company", pa.string(), "Employer as named"),
    column("company_key", pa.string(), "Employer without brackets, spaces or legal suffix; null for a placeholder"),
    column("stock_code", pa.string(), "Stock code, with its leading zeros"),
    column("city", pa.string(), "Prefecture-level short name of the first place named"),
    column("cities", pa.list_(pa.string()), "Every place named, foreign ones as typed"),
    column("province", pa.string(), "Province-level short name of the first place named"),
    column("industry", pa.string(), "GB/T 4754 section of the first industry label"),
    column("industry_division", pa.string(), "GB/T 4754 division, where the label tells it"),
    column("category", pa.string(), "The board's own job category"),
    column("job_type", pa.string(), "`full_time`, `part_time` or `internship`"),
    column("posted_on", pa.date32(), "Day of posting in Asia/Shanghai"),
    column("salary_min", pa.float64(), "Lowest pay, in yuan a month"),
    column("salary_max", pa.float64(), "Highest pay, in yuan a month"),
    column("salary_months", pa.int32(), "Months paid in a year, where stated (`14薪`)"),
    column(
        "education",
        pa.string(),
        "Least degree accepted: `none`, `junior_high`, `high_school`, `associate`, `bachelor`, `master` or `doctor`",
    ),
    column("experience_years", pa.float64(), "Least experience accepted"),
    column("headcount", pa.int32(), "Number of openings"),
    column("benefits", pa.string(), "Benefits as listed"),
    column("description", pa.string(), "Duties and requirements as plain text, with contact details masked"),
    column("extra", pa.string(), "JSON object of the parsed fields as typed, and of the columns not known"),
]

#: One sighting of a posting.
OBSERVED = [
    *STATED,
    column("crawled_at", pa.timestamp("us", "UTC"), "When the row was crawled, if the input says"),
    column("observation_id", pa.string(), "Hash of everything that the row says, crawl time included"),
    column("not_understood", pa.list_(pa.string()), "Fields that had a value which no parser could read"),
]

#: Why a row became no posting, and where to find it.
REJECTED = [
    column("file", pa.string(), "The file (with its sheet or archive member) or collection"),
    column("row", pa.int64(), "Row number in it, as an editor or spreadsheet shows it"),
    column("reason", pa.string(), "Why the row was rejected"),
    column("content", pa.string(), "The start of the row, with contact details masked"),
]

#: One input row as read: either `reason` is null or the observed columns are.
READ = pa.schema([*OBSERVED, *REJECTED])


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about an input that the input does not say itself."""

    crawled_on: date | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    source: str | None = None
    encoding: str | None = None


class Piece(Protocol):
    """A part of an input that one worker reads alone. It is small and can be pickled."""

    def read(self) -> Iterator[pa.RecordBatch]:
        """Every row of the piece, in order and in bounded batches, with the schema `READ`."""


class Input(Protocol):
    """One file or one collection, with the options that it is to be read with."""

    @property
    def name(self) -> str:
        """What to call it in messages and tables. It holds no credentials."""

    def identity(self) -> str:
        """The same for the same input under any name: for a file, a hash of its bytes."""

    def pieces(self) -> Sequence[Piece]:
        """The whole input, in order. Raises `SkilltideError` if it cannot be read at all."""
