import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ner.arrays import code_points, lengths_of
from ner.lexicon import Lexicon, prefix_hashes


@given(st.sets(st.text("数据库ab", min_size=1, max_size=4), min_size=1), st.text("数据库ab ", min_size=1, max_size=40))
def test_every_term_is_found_unless_it_cuts_a_latin_word(terms, text):
    terms = sorted(terms)
    hashes, prefixes = prefix_hashes(code_points("".join(terms)), lengths_of(terms))
    order = np.argsort(hashes)
    lexicon = Lexicon(hashes[order], prefixes, np.ones(len(terms), np.uint8))
    found = {
        (start, terms[order[term]])
        for _, starts, which in lexicon.matches(code_points(text))
        for start, term in zip(starts, which, strict=True)
    }
    edge = "(?!(?<=[ab])[ab])"
    assert found == {(hit.start(), term) for term in terms for hit in re.finditer(f"{edge}(?={term}{edge})", text)}
