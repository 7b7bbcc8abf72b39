import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.arrays import from_code_points
from ner.sentences import LONGEST, plain_points, split_sentences

PIECES = ["熟悉", "Java", " ", "\n", "。", "1、", "2.", "福利", "：", "，", "😀", "\ud800", "\0", ".NET", "字" * 70]


def bodies(text):
    return [string[1:] for string in split_sentences([text]).strings]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("1、熟悉Java；2、会用Excel。", ["熟悉Java", "会用Excel"]),
        (
            "任职要求：1.熟悉HTML5、CSS3、Vue2.0开发2.英语4、6级",
            ["任职要求:", "熟悉HTML5、CSS3、Vue2.0开发", "英语4、6级"],
        ),
        ("- .NET开发\n\n  3D建模 ", [".NET开发", "3D建模"]),
        ("Knows Node.js well. Writes SQL", ["Knows Node.js well", "Writes SQL"]),
        ("熟悉ＪＡＶＡ開發", ["熟悉JAVA开发"]),
    ],
)
def test_text_is_cut_at_sentences_and_list_items(text, wanted):
    assert bodies(text) == wanted


def test_a_heading_sets_the_section_until_the_text_ends():
    under, after, duty = (
        split_sentences(texts).strings[-1]
        for texts in (["福利待遇：\n培训"], ["福利待遇：", "培训"], ["负责员工福利\n培训"])
    )
    assert under != after == duty == "\0培训"


def test_a_long_sentence_is_cut_between_terms():
    assert all(body.rstrip("、").endswith("Python") for body in bodies("Python、" * 100))


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4))
def test_sentences_are_slices_of_their_own_text_and_lose_no_word(texts):
    strings, owners, starts = split_sentences(texts)
    for string, owner, start in zip(strings, owners, starts, strict=True):
        assert 1 < len(string) <= LONGEST + 1
        assert from_code_points(plain_points(texts[owner])).startswith(string[1:], start)
    assert "".join(strings).count("字") == "".join(texts).count("字")
    assert strings == [string for text in texts for string in split_sentences([text]).strings]
