import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.folder import SHIPPED
from ner.occupations import classifier_id, classify_together, load_classifier, load_industry_classifier
from ner.occupations.classifier import OCCUPATIONS
from ner.occupations.tables import read_occupations
from skilltide_core.errors import SkilltideError

PIECES = ["销售", "会计", "工程师", "软件", "測試", "Java", "c++", "C#", "", "招聘" * 1600, *"c()【+1、。 \n\ud800😀"]
texts = st.none() | st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
postings = st.tuples(texts, texts, texts)


def answer(title=None, description=None):
    labels, confidence = load_classifier().classify([title], [description])
    return labels[0], confidence[0]


@pytest.mark.parametrize(
    ("title", "description", "occupation"),
    [
        ("高级Java开发工程师（杭州）", None, "software"),
        ("Java测试工程师", None, "testing_ops"),
        ("软件销售经理", None, "sales"),
        ("急招仓管+包吃住+五险一金", None, "logistics"),
        ("資深會計專員", None, "finance"),
        ("Senior Backend Engineer, Payments", None, "software"),
        ("Account Executive - Enterprise", None, "sales"),
        (None, "审核原始凭证，编制记账凭证和月度报表，按期申报纳税。", "finance"),
        (None, "負責門診病人的護理與注射，須有護士執照。", "medical"),
        (None, "You will source candidates, run interviews and manage onboarding with our hiring managers.", "hr"),
        ("项目经理", "管理工地施工进度与安全，协调监理和分包，持一级建造师证。", "construction"),
        ("项目经理", "管理软件项目的需求、排期与上线，协调产品和研发，持PMP证书。", "product"),
    ],
)
def test_postings_get_their_occupation(title, description, occupation):
    label, confidence = answer(title, description)
    assert label == occupation
    assert 0 < confidence <= 1
    assert confidence == round(confidence, 4)


def test_script_width_case_and_spacing_change_nothing():
    assert answer("ＪＡＶＡ 軟件開發", "熟悉 Spring，\r\n負責後端開發") == answer(
        "java软件开发", "熟悉spring,\n负责后端开发"
    )


def test_a_vague_title_is_less_certain_than_a_plain_one():
    assert answer("专员")[1] < 0.6 < 0.9 < answer("小学数学教师")[1]


@pytest.mark.parametrize("nothing", [None, "", " \n", "——", "12345", "😀"])
def test_nothing_to_read_gets_no_answer(nothing):
    label, confidence = answer(nothing, nothing)
    assert label is None
    assert np.isnan(confidence)


def test_an_empty_batch_has_no_answers():
    labels, confidence = load_classifier().classify([], [])
    assert (labels, confidence.shape) == ([], (0,))


@given(postings, st.lists(postings, max_size=4), st.lists(postings, max_size=4), st.sampled_from([1, 40]))
def test_an_answer_does_not_depend_on_the_batch(posting, before, after, repeats):
    classifiers, at = [load_classifier(), load_industry_classifier()], len(before) * repeats
    together = classify_together(classifiers, *zip(*before * repeats, posting, *after, strict=True))
    for classifier, (labels, confidence) in zip(classifiers, together, strict=True):
        [label], alone = classifier.classify(*zip(posting))
        assert (labels[at], confidence[at].tobytes()) == (label, alone.tobytes())


@given(postings)
def test_the_employer_does_not_change_the_occupation(posting):
    np.testing.assert_equal(load_classifier().classify(*zip(posting)), load_classifier().classify(*zip(posting[:2])))


def test_industry_is_read_from_the_employer_too_and_withheld_when_unsure():
    employers = ["青禾软件技术有限公司", "青禾精密机械制造有限公司", "青禾证券股份有限公司", None]
    labels, _ = load_industry_classifier().classify(["会计"] * 4, [None] * 4, employers)
    assert labels == ["信息传输、软件和信息技术服务业", "制造业", "金融业", None]


def test_the_shipped_model_answers_with_the_occupations_of_the_table():
    assert load_classifier().labels == list(read_occupations())


def test_classifying_imports_no_heavy_library():
    program = (
        "import sys; from ner.occupations import load_classifier; load_classifier().classify(['会计'], [None]);"
        "print({'torch', 'sklearn', 'pandas', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(OCCUPATIONS, tmp_path / "model")


def edit_card(folder, **changes):
    card = folder / "model.json"
    card.write_text(json.dumps(json.loads(card.read_bytes()) | changes))


def test_a_model_is_loaded_once_and_known_by_its_contents(folder):
    assert load_classifier(folder) is load_classifier(folder)
    assert classifier_id(folder) == classifier_id(None)
    edit_card(folder, labels=[label.upper() for label in load_classifier().labels])
    assert classifier_id(folder) != classifier_id(None)
    assert load_classifier(folder).classify(["会计"], [None])[0] == ["FINANCE"]


@pytest.mark.parametrize(("change", "cause"), [({"format": 99}, "format 99"), ({"labels": ["one"]}, "lists 1 labels")])
def test_a_card_that_does_not_fit_is_refused(folder, change, cause):
    edit_card(folder, **change)
    with pytest.raises(SkilltideError, match=cause):
        load_classifier(folder)


def test_damaged_weights_and_taggers_are_refused(folder):
    (folder / "weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(SkilltideError, match="damaged"):
        load_classifier(folder)
    with pytest.raises(SkilltideError, match="not a classifier"):
        load_classifier(SHIPPED)


def test_the_id_follows_the_words_of_rank(tmp_path, monkeypatch):
    before = classifier_id()
    (tmp_path / "ranks.txt").write_text("首席", encoding="utf-8")
    monkeypatch.setattr("ner.occupations.classifier.RANKS", tmp_path / "ranks.txt")
    assert classifier_id() != before
