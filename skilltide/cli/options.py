"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


FormatOption = Annotated[Format, Option("--format", help="json is JSON Lines.")]
FormatByInput = Annotated[
    Format | None, Option("--format", help="json is JSON Lines.", show_default="table; json with --input")
]
Warehouse = Annotated[str | None, Option(metavar="DIR", help="The warehouse folder.", show_default="./warehouse")]
Model = Annotated[Path | None, Option(metavar="DIR", help="A model folder in place of the skill tagger, or profile.")]
Device = Annotated[str | None, Option(metavar="auto|cpu|cuda", help="Where the tagger runs.", show_default="auto")]
SkillAliases = Annotated[Path | None, Option(metavar="FILE", help="Your own skill aliases and exclusions.")]
CrawledOn = Annotated[
    str | None, Option(metavar="DATE", help="The day of the crawl, which dates values such as 3天前 and 11-08.")
]
Map = Annotated[list[str] | None, Option("--map", metavar="FIELD=COLUMN", help="Name a field's column. Repeatable.")]
Source = Annotated[str | None, Option(metavar="NAME", help="The board that the postings came from.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The encoding of text files.", show_default="detected")]
