import pytest

from ner.labels import Labelled
from ner.labels.checks import doubts
from ner.labels.sentences import labelled_sentences
from skilltide_core.errors import SkilltideError

SOUND = [Labelled(f"会焊接{number}种", [(1, 3, "skill")]) for number in range(30)]


def test_sound_labels_raise_no_doubt():
    assert list(doubts(SOUND, [Labelled("懂焊接", [(1, 3, "skill")])])) == []


@pytest.mark.parametrize(
    ("added", "held_out", "message"),
    [
        ([Labelled("会注塑", [(1, 3, "Skill")])], [], "Skill and skill count as different"),
        ([Labelled("会英语", [(1, 3, "language")])], [], "too few spans to be learnt well: language (1)"),
        ([Labelled("会注。塑", [(1, 4, "skill")])], [], "1 of 31 spans cannot be learnt, the first in text 31"),
        ([Labelled(SOUND[0].text, [])], [], "labelled in more than one way"),
        ([Labelled(f"第{number}条", []) for number in range(20)], [], "20 of 50 texts have no spans"),
        ([], SOUND[:2], "2 texts are in both"),
        ([], [Labelled("会英语", [(1, 3, "language")])], "--train lacks: language"),
    ],
)
def test_a_doubt_is_named(added, held_out, message):
    assert message in "\n".join(doubts(SOUND + added, held_out))


def test_labels_of_whole_passages_are_refused():
    with pytest.raises(SkilltideError, match="within one sentence"):
        list(doubts([Labelled("会焊接。会注塑", [(0, 7, "skill")])], []))


def test_a_repeated_sentence_takes_its_commonest_labels_and_in_a_tie_the_fuller():
    missed, found = Labelled("会焊接", []), Labelled("会焊接", [(1, 3, "x")])
    assert labelled_sentences([missed, found])[0].spans == [(2, 4, "x")]
    assert labelled_sentences([found, missed, missed])[0].spans == []


def test_labelled_html_is_learnt_as_it_will_be_tagged():
    [sentence] = labelled_sentences([Labelled("<p>会<b>R&amp;D</b></p>", [(7, 14, "x")])])
    assert (sentence.string[1:], sentence.spans) == ("会R&D", [(2, 5, "x")])
