"""Options that several commands share."""

import inspect
from collections.abc import Callable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Option

Command = Callable[..., None]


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


def adding(options: Mapping[str, Any]) -> Callable[[Command], Command]:
    """Give a command these options, which reach it as keywords. Each is None unless given, or False for a switch."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        parameters = [given for given in signature.parameters.values() if given.kind is not given.VAR_KEYWORD]
        for name, option in options.items():
            default = False if get_args(option)[0] is bool else None
            parameters.append(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=option)
            )
        command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return decorate
