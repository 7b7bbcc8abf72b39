import json
import shutil
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner import tagging
from ner.labels import read_labels
from ner.scoring import score_spans
from ner.tagging import choose_device, load_tagger, model_folder, tagger_id
from skilltide_core.errors import SkilltideError

PIECES = [
    "熟悉",
    "Java",
    "数据",
    "分析",
    "沟通能力",
    "c++",
    "、",
    "\n",
    " ",
    "1.",
    "福利：",
    "<p>",
    "&nbsp;",
    "😀",
    "\udc00",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)


@pytest.fixture(scope="module")
def tagger():
    return load_tagger(model_folder(None), "cpu")


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(model_folder(None), tmp_path / "model")


def rows(spans, index):
    own = slice(*spans.offsets[index : index + 2])
    return list(zip(*(column[own] for column in spans[1:]), strict=True))


@given(st.lists(TEXTS, max_size=6))
def test_spans_are_the_same_whatever_else_is_in_the_batch_or_in_memory(tagger, texts):
    together = tagger.tag(texts + texts)
    assert len(together.offsets) == 2 * len(texts) + 1
    for index, text in enumerate(texts):
        tagger.forget()
        alone = rows(tagger.tag([text]), 0)
        assert alone == rows(together, index) == rows(together, index + len(texts))
        for start, end, _, confidence, term in alone:
            assert 0 <= start < end <= len(text) and 0 < confidence <= 1
            assert term.encode() and term == term.strip()


def test_small_batches_and_a_small_memory_change_nothing(tagger, monkeypatch):
    texts = [f"第{n % 70}组熟悉Java和数据分析，有{n % 9}年招聘经验\n责任心强" for n in range(400)]
    tagger.forget()
    wanted = tagger.tag(texts)
    monkeypatch.setattr(tagging, "REMEMBERED_SENTENCES", 5)
    monkeypatch.setattr(tagging, "_LEAST_GROUP", 300)
    monkeypatch.setattr(tagger.engine, "budget", 50)
    assert all(map(np.array_equal, tagger.tag(texts), wanted))


def test_a_million_characters_without_punctuation_are_tagged_to_the_end(tagger):
    text = "".join(map(chr, np.random.default_rng(0).integers(0x4E00, 0x5200, 1_000_000))) + "熟练使用Python"
    tracemalloc.start()
    spans = tagger.tag([text])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (spans.text[-1], spans.end[-1]) == ("Python", len(text))
    assert peak < 100e6


def test_offsets_count_code_points_in_the_raw_text(tagger):
    text = "😀𠮷<li>熟悉Spring&nbsp;Boot和<b>机器</b>学习</li>"
    spans = tagger.tag([text])
    assert spans.text == ["Spring Boot", "机器学习"]
    assert [text[a:b] for a, b in zip(spans.start, spans.end, strict=True)] == ["Spring&nbsp;Boot", "机器</b>学习"]


def test_a_term_alone_has_one_type(tagger):
    terms = ["kubernetes", "成本核算", "责任心", "教师资格证", "日语", "", "长" * 500]
    types = tagger.types_alone(terms)
    assert types[:5] == ["tool", "expertise", "soft", "certificate", "language"]
    assert types == [tagger.types_alone([term])[0] for term in terms]
    assert tagger.types_alone([]) == []


def test_the_id_follows_the_model_and_the_device_but_not_the_path(copy):
    shipped = tagger_id(model_folder(None), "cpu")
    assert tagger_id(copy, "cpu") == shipped != tagger_id(copy, "cuda")
    card = json.loads((copy / "model.json").read_text())
    card["digests"]["weights.safetensors"] = "0"
    (copy / "model.json").write_text(json.dumps(card))
    assert tagger_id(copy, "cpu") != shipped


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.json", None, "has no model.json"),
        ("model.json", b"[1]", "does not describe"),
        ("model.json", b'{"format": 2}', "has format 2"),
        ("model.json", b'{"format":1,"architecture":"x","labels":[],"settings":{},"digests":{}}', "not a tagger"),
        ("network.onnx", None, "lacks network.onnx"),
        ("weights.safetensors", b"version https://git-lfs", "is damaged"),
    ],
)
def test_a_bad_folder_is_refused_with_its_cause(copy, name, content, message):
    (copy / name).unlink()
    if content:
        (copy / name).write_bytes(content)
    with pytest.raises(SkilltideError, match=message):
        load_tagger(model_folder(copy), "cpu")


def test_cuda_without_a_gpu_is_an_error():
    if choose_device("auto") == "cuda":
        pytest.skip("this machine has a GPU")
    with pytest.raises(SkilltideError, match="--device cuda cannot be used"):
        choose_device("cuda")


def test_the_shipped_tagger_keeps_its_accuracy(tagger, shared_data):
    labelled = read_labels(shared_data / "labels" / "dev.jsonl")
    assert score_spans(labelled, tagger.tag([text for text, _ in labelled]))[0].f1 >= 0.875


def test_naming_a_model_does_not_load_the_segmenters_dictionary():
    program = "import sys; from ner.tagging import model_folder; model_folder(None); print('rjieba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
