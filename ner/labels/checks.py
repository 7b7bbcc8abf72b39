"""What is doubtful in labels that are well formed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ner.labels.sentences import every_sentence
from ner.labels.spans import Labelled
from ner.sentences import LONGEST
from skilltide_core.errors import SkilltideError

FEW_SPANS = 20
MOST_TYPES = 200
_MANY_EMPTY = 0.3


def count_types(labelled: Sequence[Labelled]) -> dict[str, int]:
    return dict(sorted(Counter(kind for _, spans in labelled for _, _, kind in spans).items()))


def doubts(labelled: Sequence[Labelled], held_out: Sequence[Labelled]) -> Iterator[str]:
    """A message for each doubt. Labels from which nothing can be learnt are an error."""
    counts = count_types(labelled)
    if len(counts) > MOST_TYPES:
        raise SkilltideError(
            f"The labels have {len(counts):,} types, and the limit is {MOST_TYPES}.",
            "The third value of a span is its type, such as tool, and not its text.",
        )
    yield from _of_sentences(labelled, sum(counts.values()))
    spellings = defaultdict(list)
    for kind in counts:
        spellings["".join(filter(str.isalnum, kind.casefold()))].append(kind)
    yield from (f"{' and '.join(same)} count as different types." for same in spellings.values() if len(same) > 1)
    if few := [f"{kind} ({count})" for kind, count in counts.items() if count < FEW_SPANS]:
        yield f"These types have too few spans to be learnt well: {', '.join(few)}."
    if (empty := sum(not spans for _, spans in labelled)) > _MANY_EMPTY * len(labelled):
        yield f"{empty:,} of {len(labelled):,} texts have no spans. Remove any that are not labelled yet."
    if unknown := sorted(count_types(held_out).keys() - counts.keys()):
        yield f"--dev has types that --train lacks: {', '.join(unknown)}."
    if shared := len({text for text, _ in labelled} & {text for text, _ in held_out}):
        yield f"{shared:,} texts are in both --train and --dev, which flatters the score."


def _of_sentences(labelled: Sequence[Labelled], spans: int) -> Iterator[str]:
    learnable: Counter[int] = Counter()
    labellings = defaultdict(set)
    for sentence in every_sentence(labelled):
        learnable[sentence.text] += len(sentence.spans)
        labellings[sentence.string].add(tuple(sentence.spans))
    if not learnable.total():
        raise SkilltideError("No labelled span lies within one sentence.", "Label terms, not whole passages.")
    if lost := spans - learnable.total():
        first = next(number for number, text in enumerate(labelled) if learnable[number] < len(text.spans))
        yield (
            f"{lost:,} of {spans:,} spans cannot be learnt, the first in text {first + 1}. Each crosses the end of a"
            f" sentence (a line break, 。;!? or {LONGEST} characters), or begins one with punctuation."
        )
    if disputed := [string[1:] for string, ways in labellings.items() if len(ways) > 1]:
        yield (
            f"{len(disputed):,} repeated sentences are labelled in more than one way, such as {disputed[0][:40]!r}."
            " The commonest way is used."
        )
