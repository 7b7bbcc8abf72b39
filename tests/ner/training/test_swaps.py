import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ner.labels.sentences import LabelledSentence
from ner.sentences import LONGEST
from ner.training.swaps import swapped_copies
from ner.training.terms import FOLDS


@given(st.integers(0, 1000))
def test_a_copy_keeps_its_frame_and_takes_mentions_of_its_type_and_fold(seed):
    names = {0: ["甲", "乙乙", "丙" * 120], 1: ["丁丁丁"]}
    sentences = [
        LabelledSentence(
            f"\0叫{name}住北京", [(2, 2 + len(name), "name"), (3 + len(name), 5 + len(name), "city")], text
        )
        for fold in names
        for text, name in zip(range(fold, 999, FOLDS), names[fold], strict=False)
    ]
    copies = swapped_copies(sentences, 3, np.random.default_rng(seed))
    assert len(copies) == 3 * len(sentences)
    for string, ((a, b, _), (c, d, _)), text in copies:
        assert (string[:a], string[b:c], string[c:d]) == ("\0叫", "住", "北京")
        assert string[a:b] in names[text % FOLDS] and len(string) <= LONGEST
