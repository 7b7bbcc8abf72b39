import random
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skilltide_core.postings.reposts import originals
from skilltide_core.postings.reposts.likeness import nearly_the_same, summarise
from skilltide_core.postings.reposts.originals import Member, Originals
from skilltide_core.postings.reposts.titles import bare_title


def prose(seed, length=300):
    return "".join(map(chr, random.Random(seed).choices(range(0x4E00, 0x5600), k=length)))


def decide(*postings):
    """The original of each (days since the first, text), by its place in the list."""
    block = Originals(60)
    hashes, sketches = summarise([text for _, text in postings])
    days = [None if day is None else date(2025, 1, 1) + timedelta(day) for day, _ in postings]
    return [block.original_of(Member(*member)) for member in zip(range(len(days)), days, hashes, sketches, strict=True)]


@pytest.mark.parametrize(
    "title",
    [
        "JAVA开发工程师(J10234)",
        "【急招】Java开发工程师（双休/五险一金）",
        "Java开发工程师 (职位编号：123)",
        "30359-Java开发工程师",
        "高薪诚聘Java开发工程师15-25K·14薪",
        "Java 開發工程師（深圳）",
        "Java开发工程师+包吃住+底薪8000",
        "Java开发工程师(RD41)",
        "Java开发工程师02",
    ],
)
def test_codes_and_perks_do_not_make_a_title_new(title):
    assert bare_title(title, "深圳") == "java开发工程师"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("高级Java工程师", "Java工程师"),
        ("C++工程师", "C#工程师"),
        ("ISO9001审核员", "ISO14001审核员"),
        ("前端(H5)", "前端(P7)"),
        ("2025届管培生", "2026届管培生"),
        ("招聘专员", "薪酬专员"),
        ("社保专员", "公积金专员"),
        ("期权交易员", "交易员"),
        ("宿舍管理员", "管理员"),
    ],
)
def test_different_jobs_keep_different_titles(one, other):
    assert bare_title(one) != bare_title(other)


def test_layout_does_not_make_a_text_new():
    (one, other, none), _ = summarise(["1、熟悉Java；\n2、了解C++。", "1.熟悉 JAVA; 2.了解c++", "。\n"])
    assert one == other
    assert none is None


def test_small_edits_and_added_benefits_are_nearly_the_same_but_shared_boilerplate_is_not():
    text = prose(0)
    others = [text[:150] + "改动" + text[155:], text + prose(1, 150), text[:180] + prose(2, 120), text[:60]]
    _, (sketch, *sketches) = summarise([text, *others])
    assert nearly_the_same(sketch, sketches).tolist() == [True, True, False, False]


@given(st.lists(st.text(max_size=30), max_size=6))
def test_a_summary_does_not_depend_on_its_batch(texts):
    assert list(zip(*summarise(texts), strict=True)) == [tuple(s[0] for s in summarise([text])) for text in texts]


def test_the_window_runs_from_the_original_and_undated_copies_repeat_the_first():
    days = [0, 30, 60, 61, 121, 122, None]
    assert decide(*((day, prose(0)) for day in days)) == [None, 0, 0, None, 3, None, 0]


@pytest.mark.parametrize("copies", [True, False])
def test_a_huge_block_takes_a_bounded_number_of_comparisons_for_each_posting(monkeypatch, copies):
    compared = []

    def counting(sketch, others):
        compared.append(len(others))
        return nearly_the_same(sketch, others)

    monkeypatch.setattr(originals, "nearly_the_same", counting)
    texts = [prose(0, 100) + prose(0 if copies else n + 1, 100) for n in range(3000)]
    found = decide(*((0, text) for text in [*texts, texts[1500][:-3]]))
    assert found == ([None] + [0] * 3000 if copies else [None] * 3000 + [1500])
    assert max(compared) <= 512
