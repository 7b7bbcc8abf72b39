import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.markup import readable_text, without_markup


@pytest.mark.parametrize(
    ("raw", "read"),
    [
        ('<P class="java">熟悉&nbsp;Redis</P>', "\n熟悉 Redis\n"),
        ("机器<mark>学习</mark><!-- Java --><script>go()</script>", "机器学习"),
        ("R&amp;D，C&#43;&#43;", "R&D，C++"),
        ("&lt;div&gt;SQL&lt;br/&gt;", "\nSQL\n"),
        ("Ja\u200bva\\r\\n1、", "Java\n1、"),
        ("List<String>，a<b，vue\\react，R&D", "List<String>，a<b，vue\\react，R&D"),
    ],
)
def test_markup_is_read_as_a_browser_shows_it(raw, read):
    assert readable_text(raw) == read


@given(st.lists(st.sampled_from(["<p>", "</b>", "<", ">", "&", "&nbsp;", "&amp;", "字", "a", "\\n"])).map("".join))
def test_every_character_leads_back_to_its_place(raw):
    if readable := without_markup(raw):
        assert len(readable.text) == len(readable.starts)
        assert (readable.ends[:-1] <= readable.starts[1:]).all()
        for character, start, end in zip(*readable, strict=True):
            assert character != "字" or raw[start:end] == "字"
