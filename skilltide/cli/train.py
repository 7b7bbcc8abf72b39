"""The commands that train a tagger, score one, and choose postings to label for it."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ner.methods import ARCHITECTURES, Method, Plan
from skilltide.cli import options
from skilltide.cli.options import Format
from skilltide.cli.output import print_rows
from skilltide_core.errors import SkilltideError

if TYPE_CHECKING:
    from ner.scoring import Scores

_LABELS = "JSON Lines, CoNLL, or an export from doccano or Label Studio."


class Tool(StrEnum):
    skilltide = "skilltide"
    doccano = "doccano"
    label_studio = "label-studio"


def train(
    labels: Annotated[list[Path], Option("--train", metavar="FILE", help=f"{_LABELS} Repeatable.")],
    output: Annotated[Path | None, Option(metavar="DIR", help="The model folder to write.")] = None,
    model: Annotated[Method, Option(metavar="NAME", help=f"The method: {', '.join(Method)}.")] = Method.cnn,
    dev: Annotated[Path | None, Option(metavar="FILE", help="Labelled texts to score on, never learnt from.")] = None,
    unlabelled: Annotated[
        Path | None, Option(metavar="FILE", help="A file of postings, or a .txt with one text a line.")
    ] = None,
    without: Annotated[
        list[str] | None,
        Option(metavar="PART,...", help="Switch off seg, pos, con, join, words, cbow or fine-tuning."),
    ] = None,
    check: Annotated[bool, Option("--check", help="Only check the labels, and count each type.")] = False,
    folds: Annotated[
        int | None, Option(metavar="K", help="Cross-validate. With --output, then train on all the labels.")
    ] = None,
    terms: Annotated[
        Path | None, Option(metavar="FILE", help="Known terms: one a line, or a Parquet file's tags column.")
    ] = None,
    teacher: Annotated[
        Path | None,
        Option(metavar="DIR", help="distilled: the teacher, trained first if absent.", show_default="OUTPUT-teacher"),
    ] = None,
    pretrained: Annotated[str, Option(metavar="NAME|DIR", help="The BERT.")] = Plan.pretrained,
    taught_characters: Annotated[
        int, Option(metavar="N", min=1, help="distilled: how much text the teacher labels.")
    ] = Plan.taught_characters,
    epochs: Annotated[float | None, Option(metavar="N", help="Passes over the data.", show_default="by model")] = None,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**32, help="Seeds every random choice.")] = Plan.seed,
    device: options.Device = None,
    encoding: options.Encoding = None,
    form: options.FormatOption = Format.table,
) -> None:
    """Train a tagger on labelled texts, with any set of labels."""
    from ner.folder import check_writable
    from ner.labels.checks import count_types
    from skilltide.training import FOLD_COLUMNS, Choices, Training, checked_labels

    if check:
        print_rows(("type", "spans"), count_types(checked_labels(labels, dev, encoding).texts).items(), form)
        return
    if output is None and folds is None:
        raise SkilltideError("There is nowhere to write the model.", "Give --output DIR, or --folds K to only score.")
    choices = Choices(
        model=model,
        unlabelled=unlabelled,
        terms=terms,
        without=without,
        teacher=teacher,
        pretrained=pretrained,
        taught_characters=taught_characters,
        epochs=epochs,
        seed=seed,
        device=device,
        encoding=encoding,
    )
    training = Training.prepare(labels, dev, choices)
    if folds is not None:
        if output:
            check_writable(output, ARCHITECTURES)  # Now, and not once every fold has been trained.
        print_rows(FOLD_COLUMNS, training.cross_validate(folds), form)
    if output and (scores := training.run(output)):
        _print_scores(scores, form)


def evaluate(
    file: Annotated[Path, Option("--input", metavar="FILE", help=_LABELS)],
    model: options.Model = None,
    device: options.Device = None,
    encoding: options.Encoding = None,
    form: options.FormatOption = Format.table,
) -> None:
    """Score a tagger on labelled texts, by exact span.

    `all` asks only that a span be in the right place; `all, typed` and each type also ask for the right type.
    """
    from skilltide.training import scores_of

    _print_scores(scores_of(file, model, device, encoding), form)


def review(
    file: Annotated[Path, Option("--input", metavar="FILE", help="A file of postings, or a .txt with one a line.")],
    output: Annotated[Path, Option(metavar="FILE", help="A new file to write.")],
    top: Annotated[int, Option(metavar="N", help="How many postings.")] = 100,
    to: Annotated[Tool, Option(help="The tool that will open the file.")] = Tool.skilltide,
    labelled: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Labels that you already have, not to repeat. Repeatable.")
    ] = None,
    model: options.Model = None,
    device: options.Device = None,
    map: options.Map = None,
    encoding: options.Encoding = None,
) -> None:
    """Export the postings that a tagger is least sure of, pre-labelled, for correction."""
    import skilltide

    skilltide.review(
        file, output, top=top, to=to, labelled=labelled, model=model, device=device, map=map, encoding=encoding
    )


def _print_scores(scores: "Scores", form: Format) -> None:
    from ner.scoring import Score
    from skilltide.training import SCORE_COLUMNS

    if form is Format.json:
        by_type = {kind: score._asdict() for kind, score in scores.types.items()}
        print_rows((*Score._fields, "typed_f1", "types"), [(*scores.places, scores.typed.f1, by_type)], form)
    else:
        print_rows(SCORE_COLUMNS, scores.rows(), form)
