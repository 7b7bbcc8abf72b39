import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ner.arrays import code_points, lengths_of
from ner.lexicon import _LENGTH_CLASS, ABSENT, COLUMNS, LABELLED, STATUSES, Lexicon, prefix_hashes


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


@given(
    st.dictionaries(st.text("数据库", min_size=1, max_size=8), st.integers(0, STATUSES - 1), min_size=1),
    st.text("数据库", min_size=1, max_size=30),
)
def test_each_character_is_told_the_longest_and_the_most_reliable_term(statuses, text):
    hashes, prefixes = prefix_hashes(code_points("".join(statuses)), lengths_of(list(statuses)))
    order = np.argsort(hashes)
    lexicon = Lexicon(hashes[order], prefixes, np.array(list(statuses.values()), np.uint8)[order])
    wanted = np.zeros((COLUMNS, len(text)), int)
    hits = [(len(term), -hit.start(), term) for term in statuses for hit in re.finditer(f"(?={term})", text)]
    for size, back, term in sorted(hit for hit in hits if statuses[hit[2]] != ABSENT):
        code, first, last = statuses[term] * 6 + _LENGTH_CLASS[size], -back, size - back - 1
        for row, at in [(0, first), (1, last), *((2, inner) for inner in range(first + 1, last))]:
            wanted[row, at] = code
            wanted[row + 3, at] = max(wanted[row + 3, at], code * (statuses[term] >= LABELLED))
    assert np.array_equal(lexicon.columns(code_points(text)), wanted)
