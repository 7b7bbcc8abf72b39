import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner import crf


def paths(scores):
    """Every well-formed tag sequence with its weight, by brute force."""
    for tags in product(range(crf.TAGS), repeat=scores.shape[1]):
        spelt = "".join("OBIES"[tag] for tag in tags)
        if re.fullmatch("(O|S|BI*E)*", spelt):
            yield tags, spelt, np.exp(scores[tags, range(len(tags))].sum())


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(0, 1000))
def test_partition_marginals_and_spans_agree_with_brute_force(lengths, seed):
    scores = np.random.default_rng(seed).normal(0, 3, (crf.TAGS, sum(lengths)))
    marginals, log_partition, spans, first = np.zeros_like(scores), 0, {}, 0
    for length in lengths:
        every = list(paths(scores[:, first : first + length]))
        total = sum(weight for _, _, weight in every)
        log_partition += np.log(total)
        for tags, spelt, weight in every:
            marginals[tags, range(first, first + length)] += weight / total
            for span in re.finditer("S|BI*E", spelt):
                place = (first + span.start(), first + span.end())
                spans[place] = spans.get(place, 0) + weight / total
        first += length

    chain = crf.forward_backward(scores, np.array(lengths))
    assert chain.log_partition == pytest.approx(log_partition)
    np.testing.assert_allclose(chain.marginals, marginals, atol=1e-6)
    found = {(start, end): p for start, end, p in zip(*crf.likely_spans(chain.marginals, 0.5), strict=True)}
    assert found == pytest.approx({place: p for place, p in spans.items() if p > 0.5}, abs=1e-5)


@given(st.integers(0, 1000))
def test_spans_never_overlap_at_a_low_threshold(seed):
    scores = np.random.default_rng(seed).normal(0, 2, (crf.TAGS, 60))
    start, end, _ = crf.likely_spans(crf.forward_backward(scores, np.array([40, 20])).marginals, 0.1)
    assert len(start) and (end[:-1] <= start[1:]).all()


@pytest.mark.parametrize("tag", range(crf.TAGS))
def test_extreme_scores_give_probabilities(tag):
    scores = np.full((crf.TAGS, 126), -1e4, np.float32)
    scores[tag] = 1e4
    np.testing.assert_allclose(crf.forward_backward(scores, np.array([126])).marginals.sum(0), 1, atol=1e-5)
