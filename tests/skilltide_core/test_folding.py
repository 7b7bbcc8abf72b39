from hypothesis import given
from hypothesis import strategies as st

from skilltide_core.folding import fold, fold_table


def test_width_case_and_script_fold():
    assert fold("ＪＡＶＡ開發（臺北）") == "java开发(台北)"


@given(st.text())
def test_offsets_survive_folding(text):
    assert len(fold(text)) == len(text)


def test_folding_twice_changes_nothing():
    assert fold(fold_table()) == fold_table()
