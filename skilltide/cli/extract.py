"""The command that finds the skills in a text or a file."""

import gc
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skilltide.cli import options
from skilltide.cli.options import Format
from skilltide.cli.output import print_rows
from skilltide_core.errors import SkilltideError


def extract(
    text: Annotated[str | None, Argument(metavar="[TEXT]", help="The text, or - for standard input.")] = None,
    file: Annotated[Path | None, Option("--input", metavar="FILE", help="A file of postings.")] = None,
    model: options.Model = None,
    device: options.Device = None,
    skill_aliases: options.SkillAliases = None,
    map: options.Map = None,
    encoding: options.Encoding = None,
    form: options.FormatByInput = None,
) -> None:
    """Find the skills in a text, or in each posting of a file.

    With --input, JSON has one line for each row, in order. Otherwise there is one line for each skill mentioned.
    Offsets count code points in the text exactly as given.
    """
    from skilltide.extraction import COLUMNS, Extractor
    from skilltide.given_texts import refuse_file_name
    from skilltide_core.settings import load_settings

    if file is not None and text is not None:
        raise SkilltideError("Give a text or --input FILE, not both.")
    refuse_file_name(text or "", f"skilltide extract --input {text}")
    extractor = Extractor(load_settings(model=model, device=device, skill_aliases=skill_aliases))
    if file is None:
        [mentions] = extractor.skills([_standard_input(encoding) if text in (None, "-") else str(text)])
        print_rows(list(COLUMNS), (list(mention.values()) for mention in mentions), form or Format.table)
        return

    from skilltide_core.postings.files import read_options, read_texts

    gc.set_threshold(1_000_000)  # Each mention is a small object in no cycle; searching them for one is wasted.
    batches = read_texts(file, read_options(map=map, encoding=encoding))
    rows = (row for ids, texts in batches for row in zip(ids, extractor.skills(texts), strict=True))
    if form in (None, Format.json):
        print_rows(("id", "skills"), rows, Format.json)
    else:
        flat = ([key, *mention.values()] for key, mentions in rows for mention in mentions)
        print_rows(("id", *COLUMNS), flat, Format(form))


def _standard_input(encoding: str | None) -> str:
    if sys.stdin.isatty():
        raise SkilltideError(
            "There is no text to read.", 'Give one, as in: skilltide extract "熟悉Java", or --input FILE.'
        )
    try:
        return sys.stdin.buffer.read().decode(encoding or "utf-8-sig")
    except (LookupError, UnicodeError) as error:
        remedy = "Name its encoding, such as --encoding gb18030."
        raise SkilltideError(f"Standard input cannot be read as {encoding or 'UTF-8'}.", remedy) from error
