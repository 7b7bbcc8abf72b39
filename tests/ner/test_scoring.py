import numpy as np

from ner.labels import Labelled
from ner.scoring import Score, score_spans
from ner.tagging import Spans


def test_places_and_types_are_scored_apart():
    labelled = [Labelled("abcd", [(0, 1, "x"), (2, 4, "y")]), Labelled("ab", [])]
    columns = ([0, 2, 3], [0, 2, 0], [1, 4, 1], ["x", "x", "x"], [1, 1, 1])
    places, typed, types = score_spans(labelled, Spans(*map(np.array, columns), []))
    assert places == Score(0.6667, 1, 0.8, 2)
    assert typed == Score(0.3333, 0.5, 0.4, 2)
    assert types == {"x": Score(0.3333, 1, 0.5, 1), "y": Score(0, 0, 0, 1)}
