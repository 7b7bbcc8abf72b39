"""The commands that train a tagger and score one."""

import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from skilltide.cli import options
from skilltide.cli.options import Format
from skilltide.cli.output import print_rows
from skilltide_core.errors import SkilltideError


class Method(StrEnum):
    cnn = "cnn"
    bert = "bert"
    distilled = "distilled"


def train(
    labels: Annotated[Path, Option("--train", metavar="FILE", help="Labelled texts, as JSON Lines.")],
    output: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    model: Annotated[
        Method, Option(help="distilled is a cnn taught by a bert, as the shipped tagger is.")
    ] = Method.cnn,
    dev: Annotated[Path | None, Option(metavar="FILE", help="Labelled texts to score on, never learnt from.")] = None,
    unlabelled: Annotated[Path | None, Option(metavar="FILE", help="A file of postings.")] = None,
    terms: Annotated[
        Path | None, Option(metavar="FILE", help="Known terms: one a line, or a Parquet file's tags column.")
    ] = None,
    teacher: Annotated[
        Path | None,
        Option(metavar="DIR", help="distilled: the teacher, trained first if absent.", show_default="OUTPUT-teacher"),
    ] = None,
    pretrained: Annotated[str, Option(metavar="NAME|DIR", help="The BERT.")] = "google-bert/bert-base-chinese",
    taught_characters: Annotated[
        int, Option(metavar="N", min=1, help="distilled: how much text the teacher labels.")
    ] = 4_000_000,
    epochs: Annotated[
        float | None, Option(metavar="N", min=0.01, max=1000, help="Passes over the data.", show_default="by model")
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**32, help="Seeds every random choice.")] = 0,
    device: options.Device = None,
    form: options.FormatOption = Format.table,
) -> None:
    """Train a tagger on labelled texts, with any set of labels."""
    from ner.devices import choose_device
    from ner.engines import needing_extra
    from ner.labels import read_labels, read_terms
    from skilltide_core.postings.files import read_options, read_texts
    from skilltide_core.settings import load_settings

    if model is Method.distilled and unlabelled is None:
        raise SkilltideError("--model distilled learns from unlabelled postings.", "Give --unlabelled FILE.")
    labelled, held_out = read_labels(labels), read_labels(dev) if dev else []
    if shared := len({text for text, _ in labelled} & {text for text, _ in held_out}):
        logging.getLogger("skilltide").warning(
            "%d texts are in both --train and --dev, which flatters the score.", shared
        )
    texts = (batch for _, batch in read_texts(unlabelled, read_options())) if unlabelled else ()
    device = choose_device(load_settings(device=device).device)
    with needing_extra("train", "Training"):
        from ner.training import recipes
    teacher = teacher or Path(f"{output.resolve()}-teacher")
    plan = recipes.Plan(model, output, teacher, pretrained, taught_characters, epochs, device, seed)
    recipes.train(plan, labelled, held_out, texts, read_terms(terms) if terms else ())
    if dev:
        evaluate(dev, output, device, form)


def evaluate(
    file: Annotated[Path, Option("--input", metavar="FILE", help="Labelled texts, as JSON Lines.")],
    model: options.Model = None,
    device: options.Device = None,
    form: options.FormatOption = Format.table,
) -> None:
    """Score a tagger on labelled texts, by exact span.

    `all` asks only that a span be in the right place; `all, typed` and each type also ask for the right type.
    """
    from ner.labels import read_labels
    from ner.scoring import Score, score_spans
    from ner.tagging import choose_device, load_tagger, model_folder
    from skilltide_core.settings import load_settings

    settings, labelled = load_settings(model=model, device=device), read_labels(file)
    tagger = load_tagger(model_folder(settings.model), choose_device(settings.device))
    places, typed, types = score_spans(labelled, tagger.tag([text for text, _ in labelled]))
    if form is Format.json:
        by_type = {kind: score._asdict() for kind, score in types.items()}
        print_rows((*Score._fields, "typed_f1", "types"), [(*places, typed.f1, by_type)], form)
    else:
        rows = [("all", places), ("all, typed", typed), *types.items()]
        print_rows(("type", *Score._fields), ((kind, *score) for kind, score in rows), form)
