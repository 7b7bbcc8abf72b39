"""The occupation of each posting, or its category in a scheme of the user's own."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ner.devices import choose_device
from ner.extras import needing_training_extra
from ner.folder import check_writable
from ner.occupations import Classifier, load_classifier
from ner.occupations.classifier import ARCHITECTURE
from ner.occupations.grams import DESCRIPTION_CHARACTERS
from ner.occupations.tables import read_occupations
from skilltide.given_texts import given_texts, refuse_file_name
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.columns import layout_of, listed
from skilltide_core.postings.fields.blanks import is_blank
from skilltide_core.postings.fields.markup import plain_text
from skilltide_core.postings.files import read_options
from skilltide_core.postings.files.texts import read_titled_texts
from skilltide_core.postings.record import ReadOptions
from skilltide_core.postings.rows import as_text, joined_text
from skilltide_core.settings import load_settings

if TYPE_CHECKING:
    import pandas as pd

ColumnMap = Sequence[str] | Mapping[str, str] | None
Answer = tuple[str | None, float | None]

COLUMNS = ("id", "occupation", "confidence")
MOST_CATEGORIES = 2000
_LONGEST_TITLE = 60
#: Markup can take up most of a description, and the classifier reads only the start of what is left.
_RAW_CHARACTERS = 20 * DESCRIPTION_CHARACTERS


class Training(NamedTuple):
    postings: int
    categories: int
    #: The postings that the two shares are measured on. With too few to hold any out, those are None.
    held_out: int = 0
    accuracy: float | None = None
    majority: float | None = None  # The accuracy of always answering the commonest category.


def classify(
    postings: "str | Iterable[str | None] | pd.DataFrame | Path",
    descriptions: str | Iterable[str | None] | None = None,
    *,
    model: str | Path | None = None,
    map: ColumnMap = None,
    encoding: str | None = None,
) -> "pd.DataFrame":
    """One row for each posting, in order: `id`, `occupation` and `confidence`.

    `postings` is a DataFrame, the Path of a file, or texts. With `descriptions` the texts are titles; alone, each is
    a title if it is one short line and a description if not. `id` is a file's own id, an index label or a position.
    A posting with nothing to read has no occupation.
    """
    import pandas as pd

    classifier = load_classifier(load_settings(classifier=model).classifier)
    options = read_options(map=map, encoding=encoding)
    if descriptions is not None and isinstance(postings, Path | pd.DataFrame):
        raise SkilltideError("A file or DataFrame has its own descriptions.", "Name their column with map=.")
    if isinstance(postings, Path):
        rows = list(classify_file(classifier, postings.expanduser(), options))
    else:
        if isinstance(postings, pd.DataFrame):
            ids, (titles, texts) = postings.index, _frame_texts(postings, options)
        else:
            read = partial(given_texts, function="classify", remedy="Give strings, or records as a DataFrame.")
            ids, titles = read(postings)
            if isinstance(postings, str):
                refuse_file_name(postings, f"classify(Path({postings!r}))")
            titles, texts = titles_and_texts(titles) if descriptions is None else (titles, read(descriptions)[1])
            if len(titles) != len(texts):
                raise SkilltideError(f"There are {len(titles):,} titles but {len(texts):,} descriptions.")
        rows = [(key, *answer) for key, answer in zip(ids, answers(classifier, titles, texts), strict=True)]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype({"occupation": object, "confidence": "float64"})


def occupations() -> "pd.DataFrame":
    """The shipped occupations: `occupation`, its Chinese `name`, and its `codes` in 职业分类大典 (2022)."""
    import pandas as pd

    rows = [(key, *occupation) for key, occupation in read_occupations().items()]
    return pd.DataFrame(rows, columns=["occupation", "name", "codes"])


def train_classifier(
    file: str | Path,
    output: str | Path,
    *,
    map: ColumnMap = None,
    encoding: str | None = None,
    device: str | None = None,
) -> Training:
    """Learns a file's category column from its titles and descriptions, and writes a model folder for `classify`."""
    labels, titles, texts = _labelled(Path(file).expanduser(), read_options(map=map, encoding=encoding))
    count = len(set(labels))
    if not 2 <= count <= MOST_CATEGORIES:
        raise SkilltideError(
            f"A scheme needs from 2 to {MOST_CATEGORIES:,} categories. The category column of {file} has {count:,}.",
            "Name another with --map category=COLUMN.",
        )
    device = choose_device(load_settings(device=device).device)
    with needing_training_extra():
        from ner.occupations import training
    folder = Path(output).expanduser()
    check_writable(folder, [ARCHITECTURE])
    classifier = training.train_classifier(labels, (titles, texts), training.Recipe(), device=device)
    classifier.save(folder)
    return Training(
        categories=count, **{key: value for key, value in classifier.settings.items() if key in Training._fields}
    )


def classify_file(classifier: Classifier, path: Path, options: ReadOptions) -> Iterator[tuple[Any, ...]]:
    """The values of COLUMNS for each row."""
    for ids, titles, texts in read_titled_texts(path, options):
        yield from ((key, *answer) for key, answer in zip(ids, answers(classifier, titles, texts), strict=True))


def answers(classifier: Classifier, titles: Sequence[str], texts: Sequence[str]) -> list[Answer]:
    labels, confidence = classifier.classify(_plain(titles), _plain(texts))
    return [(label, None if label is None else p) for label, p in zip(labels, confidence.tolist(), strict=True)]


def titles_and_texts(texts: Sequence[str]) -> tuple[list[str], list[str]]:
    """Tells titles from descriptions, where the user has not said which a text is."""
    texts = [text.strip() for text in texts]
    titles = [text if len(text) <= _LONGEST_TITLE and not {*text} & {*"\n。；"} else "" for text in texts]
    return titles, ["" if title else text for title, text in zip(titles, texts, strict=True)]


def _plain(texts: Sequence[str]) -> list[str]:
    return ["" if is_blank(plain := plain_text(text[:_RAW_CHARACTERS])) else plain for text in texts]


def _frame_texts(frame: "pd.DataFrame", options: ReadOptions) -> tuple[list[str], list[str]]:
    layout = layout_of(tuple(str(name) for name in frame.columns), tuple(options.columns.items()))
    title_columns, text_columns = layout.fields.get("title", ()), (*layout.texts, *layout.further_texts)
    missing = [column for field, column in options.columns.items() if column and field not in layout.fields]
    if missing or not (title_columns or text_columns):
        raise SkilltideError(
            f"The DataFrame has no column {missing[0] if missing else 'with the title or the description'}.",
            f"Columns found: {listed(layout.names)}",
            'Name them, as in map={"title": COLUMN, "description": COLUMN}.',
        )
    columns = {index: frame.iloc[:, index].astype(object) for index in (*title_columns, *text_columns)}
    cells = {index: column.where(column.notna(), None).tolist() for index, column in columns.items()}
    titles, texts = [], []
    for row in range(len(frame)):
        filled = {index: text for index in cells if (text := as_text(cells[index][row], "\n"))}
        titles.append(next((filled[index] for index in title_columns if index in filled), ""))
        texts.append(joined_text(layout, filled)[0])
    return titles, texts


def _labelled(path: Path, options: ReadOptions) -> tuple[list[str], list[str], list[str]]:
    """The categories, titles and descriptions of the rows that have a category."""
    rows = [
        (label.strip(), title, text[:DESCRIPTION_CHARACTERS])
        for _, titles, texts, labels in read_titled_texts(path, options, "category")
        for label, title, text in zip(labels, _plain(titles), _plain(texts), strict=True)
        if not is_blank(label)
    ]
    if not rows:
        raise SkilltideError(f"{path.name} has no category column.", "Name it with --map category=COLUMN.")
    labels, titles, texts = map(list, zip(*rows, strict=True))
    return labels, titles, texts
