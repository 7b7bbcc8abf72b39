import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.skills import fold_term

AWKWARD = "aZ1 .+#-/()（）【】《》、。·_\t\n\u3000\u200b\u0301ＡＣ＋開發开İß™①–"


@pytest.mark.parametrize(
    ("spellings", "name"),
    [
        (["Zorblax", "ＺＯＲＢＬＡＸ", " zorblax。", "“Zorblax”", "Zor\u200bblax", "(Zorblax™)"], "zorblax"),
        (["Dify 工作流", "dify工作流", "• Dify\u3000工作流；"], "dify工作流"),
        (["Foo  Bar", "foo\nbar", "FOO\xa0BAR,"], "foo bar"),
        (["量子標註", "量子 标注"], "量子标注"),
        (["Q#", "Ｑ＃、"], "q#"),
        ([".Foo", "、.foo."], ".foo"),
        (["Foo（Bar）", "foo(bar)。"], "foo(bar)"),
        (["a – b", "A-B"], "a-b"),
        (["", " 、。", "++"], ""),
    ],
)
def test_spellings_of_a_term_get_one_readable_name(spellings, name):
    assert {fold_term(spelling) for spelling in spellings} == {name}


@given(st.text(AWKWARD, max_size=12) | st.text(max_size=12))
def test_folding_twice_changes_nothing(text):
    assert fold_term(fold_term(text)) == fold_term(text)
