import pytest

from ner.features import build_batch
from ner.lexicon import Lexicon
from ner.sentences import as_sentences
from ner.word_features import context_codes


def codes(*phrases):
    return "".join(map(str, context_codes(build_batch(as_sentences(phrases), Lexicon.empty(), parts_of_speech=True))))


@pytest.mark.parametrize(
    ("phrase", "wanted"),
    [
        ("具备数据库和数据结构基础", "110003000044"),
        ("良好的身体", "22200"),
        ("熟悉 Java、Python 语言", "11000003000000044"),
        ("很好", "00"),
    ],
)
def test_con_marks_the_words_around_nouns(phrase, wanted):
    assert codes(phrase)[1:] == wanted


def test_con_does_not_reach_into_the_next_sentence():
    assert set(codes("具备", "数据库")) == {"0"}
