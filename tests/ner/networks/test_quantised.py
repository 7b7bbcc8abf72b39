"""The CUDA engine, run through torch on whatever device there is."""

import numpy as np
import pytest
import torch

from ner.folder import SHIPPED, read_card, read_weights
from ner.lexicon import Lexicon
from ner.networks.quantised import QuantisedEngine
from ner.tagging import Tagger, choose_device, load_tagger
from skilltide_core.errors import SkilltideError

TERMS = [
    "Java",
    "成本核算",
    "沟通能力",
    "英语六级",
    "示波器",
    "客户开发",
    "Spring Cloud",
    "五险一金",
    "门店陈列",
    "注塑",
]
TEXTS = [f"{n}、熟悉{a}，负责{b}等工作" for n, a in enumerate(TERMS) for b in TERMS]


@pytest.fixture
def tagger():
    card = read_card(SHIPPED)
    weights = read_weights(SHIPPED, card)
    engine = QuantisedEngine(card, weights, choose_device("auto"))
    engine.budget = 500
    return Tagger(card, Lexicon.from_weights(weights), engine)


def limit_memory(engine, characters):
    run = engine.run

    def limited(batch):
        if len(batch.points) > characters:
            raise torch.OutOfMemoryError
        return run(batch)

    engine.run = limited


def assert_agrees_with_int8(spans):
    wanted = load_tagger(SHIPPED, "cpu").tag(TEXTS)
    assert len(wanted.text) > len(TEXTS)
    assert all(map(np.array_equal, spans[:4], wanted[:4]))
    np.testing.assert_allclose(spans.confidence, wanted.confidence, atol=0.03)


def test_torch_finds_the_spans_that_int8_does(tagger):
    assert_agrees_with_int8(tagger.tag(TEXTS))


def test_running_out_of_memory_shrinks_the_batch_and_loses_nothing(tagger):
    limit_memory(tagger.engine, 100)
    assert_agrees_with_int8(tagger.tag(TEXTS))
    assert tagger.engine.budget <= 100


def test_no_room_at_all_is_an_error(tagger):
    limit_memory(tagger.engine, 0)
    with pytest.raises(SkilltideError, match="no room"):
        tagger.tag(TEXTS)


def test_weights_cannot_overflow_on_a_cpu_without_vnni():
    weights = read_weights(SHIPPED, read_card(SHIPPED))
    largest = max(np.abs(array.astype(int)).max() for name, array in weights.items() if name.endswith(".weight"))
    assert 2 * 255 * largest < 2**15
