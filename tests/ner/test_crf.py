import re
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ner import crf
from ner.labels.sentences import LabelledSentence
from ner.training.examples import plain_examples
from ner.training.loop import tagging_loss


def paths(scores, shares):
    """Every well-formed sequence of tags and types, with its spans and weight, by brute force."""
    for tags in product(range(crf.TAGS), repeat=scores.shape[1]):
        spelt = "".join("OBIES"[tag] for tag in tags)
        if re.fullmatch("(O|S|BI*E)*", spelt):
            spans = [match.span() for match in re.finditer("S|BI*E", spelt)]
            for kinds in product(range(len(shares)), repeat=len(spans)):
                of_types = np.prod([shares[kind, a:b].prod() for (a, b), kind in zip(spans, kinds, strict=True)])
                yield (
                    tags,
                    dict(zip(spans, kinds, strict=True)),
                    np.exp(scores[tags, range(len(tags))].sum()) * of_types,
                )


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(1, 3), st.integers(0, 1000))
def test_partition_marginals_and_spans_agree_with_brute_force(lengths, kinds, seed):
    scores, types = np.split(np.random.default_rng(seed).normal(0, 3, (crf.TAGS + kinds, sum(lengths))), [crf.TAGS])
    shares = np.exp(types) / np.exp(types).sum(0)
    marginals, log_partition, spans, first = np.zeros((crf.TAGS, kinds, sum(lengths))), 0, {}, 0
    for length in lengths:
        every = list(paths(scores[:, first : first + length], shares[:, first : first + length]))
        total = sum(weight for _, _, weight in every)
        log_partition += np.log(total)
        for tags, typed, weight in every:
            marginals[crf.OUTSIDE, :, first + np.flatnonzero(np.equal(tags, crf.OUTSIDE))] += weight / total / kinds
            for (a, b), kind in typed.items():
                marginals[tags[a:b], kind, range(first + a, first + b)] += weight / total
                spans[first + a, first + b] = spans.get((first + a, first + b), 0) + weight / total
        first += length

    chain = crf.forward_backward(scores, np.array(lengths), types if kinds > 1 else None)
    assert chain.log_partition == pytest.approx(log_partition)
    np.testing.assert_allclose(chain.marginals, marginals, atol=1e-6)
    found = {(start, end): p for start, end, p in zip(*crf.likely_spans(chain.marginals, 0.5), strict=True)}
    assert found == pytest.approx({place: p for place, p in spans.items() if p > 0.5}, abs=1e-5)


@pytest.mark.parametrize("typed", [False, True])
def test_the_loss_has_the_gradient_of_its_value(typed):
    sentences = [LabelledSentence("\0甲乙丙", [(1, 3, "x"), (3, 4, "y")], 0), LabelledSentence("\0丁", [], 1)]
    examples = plain_examples(sentences, ["x", "y"], parts_of_speech=False)
    scores = torch.randn(6, crf.TAGS + 2, generator=torch.Generator().manual_seed(0), requires_grad=True)
    tagging_loss(scores, examples, typed).backward()
    for nudge in 0.01 * torch.eye(scores.numel()).view(-1, *scores.shape):
        rise = tagging_loss(scores + nudge, examples, typed) - tagging_loss(scores - nudge, examples, typed)
        assert rise.item() / 2 == pytest.approx((scores.grad * nudge).sum().item(), abs=2e-5)


@given(st.integers(0, 1000))
def test_another_crfs_marginals_survive_the_chain(seed):
    lengths = np.array([7, 3])
    marginals = crf.forward_backward(np.random.default_rng(seed).normal(0, 3, (crf.TAGS, 10)), lengths).marginals
    again = crf.forward_backward(crf.scores_for(marginals[:, 0].astype(float)), lengths).marginals
    np.testing.assert_allclose(again, marginals, atol=1e-5)


@given(st.integers(0, 1000))
def test_spans_never_overlap_at_a_low_threshold(seed):
    scores = np.random.default_rng(seed).normal(0, 2, (crf.TAGS, 60))
    start, end, _ = crf.likely_spans(crf.forward_backward(scores, np.array([40, 20])).marginals, 0.1)
    assert len(start) and (end[:-1] <= start[1:]).all()


@pytest.mark.parametrize("tag", range(crf.TAGS))
def test_extreme_scores_give_probabilities(tag):
    scores = np.full((crf.TAGS, 126), -1e4, np.float32)
    scores[tag] = 1e4
    for types in (None, 1e4 * np.stack([np.arange(126) % 2, np.arange(1, 127) % 2])):
        marginals = crf.forward_backward(scores, np.array([126]), types).marginals
        np.testing.assert_allclose(marginals.sum((0, 1)), 1, atol=1e-5)
