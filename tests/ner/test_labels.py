import numpy as np
import pytest

from ner.labels import Labelled, read_labels
from ner.scoring import Score, score_spans
from ner.tagging import Spans
from skilltide_core.errors import SkilltideError


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("not json", "line 2"),
        ('{"text": "abc"}', "needs a description"),
        ('{"description": "abc", "spans": [[1, 4, "x"]]}', "within the text's 3 characters"),
        ('{"description": "abc", "spans": [[1, 3, "x"], [0, 2, "x"]]}', "overlap"),
    ],
)
def test_a_bad_label_is_named_with_its_line(tmp_path, line, message):
    path = tmp_path / "labels.jsonl"
    path.write_text('{"description": "abc", "spans": [[0, 1, "x"]]}\n' + line, encoding="utf-8-sig")
    with pytest.raises(SkilltideError, match=message):
        read_labels(path)


def test_places_and_types_are_scored_apart():
    labelled = [Labelled("abcd", [(0, 1, "x"), (2, 4, "y")]), Labelled("ab", [])]
    columns = ([0, 2, 3], [0, 2, 0], [1, 4, 1], ["x", "x", "x"], [1, 1, 1])
    places, typed, types = score_spans(labelled, Spans(*map(np.array, columns), []))
    assert places == Score(0.6667, 1, 0.8, 2)
    assert typed == Score(0.3333, 0.5, 0.4, 2)
    assert types == {"x": Score(0.3333, 1, 0.5, 1), "y": Score(0, 0, 0, 1)}
