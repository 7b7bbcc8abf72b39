"""The command that gives each posting its occupation."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from skilltide.cli import options
from skilltide.cli.options import Format
from skilltide.cli.output import print_rows
from skilltide_core.errors import SkilltideError


def classify(
    text: Annotated[str | None, Argument(metavar="[TEXT]", help="A job title or a description.")] = None,
    title: Annotated[
        str | None, Option("--title", metavar="TITLE", help="The title; TEXT is then its description.")
    ] = None,
    file: Annotated[Path | None, Option("--input", metavar="FILE", help="A file of postings.")] = None,
    codes: Annotated[bool, Option("--codes", help="Add the Chinese name and the 职业分类大典 codes.")] = False,
    model: Annotated[
        Path | None, Option("--model", "--classifier", metavar="DIR", help="A classifier of your own.")
    ] = None,
    train: Annotated[Path | None, Option(metavar="FILE", help="Learn this file's category column instead.")] = None,
    output: Annotated[Path | None, Option(metavar="DIR", help="With --train, the model folder to write.")] = None,
    device: Annotated[str | None, Option(metavar="auto|cpu|cuda", help="Where --train runs.")] = None,
    map: options.Map = None,
    encoding: options.Encoding = None,
    form: options.FormatByInput = None,
) -> None:
    """Give a posting, or each posting of a file, its occupation.

    With --input there is one line for each row, in order. --train FILE --output DIR learns your own scheme from a
    category column, for use with --model DIR.
    """
    from ner.occupations import load_classifier
    from ner.occupations.tables import read_occupations
    from skilltide import classification
    from skilltide.given_texts import refuse_file_name
    from skilltide_core.postings.files import read_options
    from skilltide_core.settings import load_settings

    if [(text, title) != (None, None), file is not None, train is not None].count(True) != 1:
        raise SkilltideError(
            "Give one of a text, --input FILE and --train FILE.", "For example: skilltide classify 会计"
        )
    if (train is None) != (output is None) or (train and model):
        raise SkilltideError("--train FILE goes with --output DIR, and --model DIR then uses that folder.")
    if train and output:
        trained = classification.train_classifier(train, output, map=map, encoding=encoding, device=device)
        print_rows(trained._fields, [trained], form or Format.table)
        return

    classifier, columns = load_classifier(load_settings(classifier=model).classifier), list(classification.COLUMNS)
    rows: Iterable[tuple[Any, ...]]
    if file:
        rows = classification.classify_file(classifier, file, read_options(map=map, encoding=encoding))
    else:
        refuse_file_name(text or "", f"skilltide classify --input {text}")
        posting = classification.titles_and_texts([text or ""]) if title is None else ([title], [text or ""])
        rows, columns = classification.answers(classifier, *posting), columns[1:]
    if codes:
        known = read_occupations()
        rows, columns = ((*row, *known.get(row[-2], (None, []))) for row in rows), [*columns, "name", "codes"]
    print_rows(columns, rows, form or (Format.json if file else Format.table))
