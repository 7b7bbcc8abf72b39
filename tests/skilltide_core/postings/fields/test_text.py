import pytest
from hypothesis import given
from hypothesis import strategies as st

from skilltide_core.postings.fields.text import clean_text

CLEANED = [
    ("<p>职责：</p><ul><li>熟悉<b>Java</b></li><li>SQL<BR/>Go</li></ul>", "职责：\n熟悉Java\nSQL\nGo"),
    ("&amp;lt;p&amp;gt;R&amp;amp;D&nbsp;经验&#x4E30;&#23500;&amp;lt;/p&amp;gt;", "R&D 经验丰富"),
    ('<style>p {color: red}</style><!-- 注释 --><span style="a:b">前端<o:p></o:p></span><span style="font', "前端"),
    ("<tr><td>Java</td><td>SQL</td></tr>", "Java SQL"),
    ("<p>熟悉 List&lt;String&gt;</p>", "熟悉 List<String>"),
    ("['职责：', '1、开发\\xa0', \"it's\\n测试\"]", "职责：\n1、开发\nit's\n测试"),
    ('["\\u5f00\\u53d1 \\ud83d\\ude00"]', "开发 😀"),
    ("甲\r\n\r\n 乙\r丙\u2028丁_x000D_\n戊\\r\\n己", "甲\n乙\n丙\n丁\n戊\n己"),
    ("\ufeffJa\u200bva\xa0\u3000\tＳＱＬ\x00 \uf06c開發", "Java ＳＱＬ 開發"),
    ("电话138\u200b1234&nbsp;5678", "电话***"),
    ("联系 hr&#64;example.com", "联系 ***"),
    ("<p> </p>", None),
    ("Null", None),
    ("[]", None),
    ("马克数据网", None),
]
WATERMARKS = (
    "马克数据网|马 克 数 据 网|（马-克-数-据）|来自马-克-数-据-官网|来源：www.macrodatas.cn"
    "|关注公众号“马克 数据网”|—来自【马 克 数 据 网】"
    "|更多数据，详见马克数据网|来源：百度搜索马克数据网|（来源：马 克 团 队）"
    "|更多数据：搜索“马克数据网”来源：www.macrodatas.cn|馬克數據網"
    "|该数据由<马克数据网>整理|（关注微信公众号 马\u3000克\u3000数\u3000据\u3000网）"
    "|数据来源：https://www.macrodatas.cn/|macrodatas.cn|[马克数据网]"
    "|w w w . m a c r o d a t a s . c n|ｗｗｗ．ｍａｃｒｏｄａｔａｓ．ｃｎ|关注公众号：马 克 数 据 网"
    "|马克数据网（www.macrodatas.cn）"
)
UNTOUCHED = [
    "List<String>、Map<K, V>、List<B>、Vec<P>、vector<int>、#include <stdio.h>",
    "a<b and c>d，<3年，x<y",
    "R&D、P&L;AT&T、a&copy=1&region=2",
    "熟悉<canvas>和<video>，<About us>",
    "vue\\react\\node\\typescript",
    "熟练使用马克笔，马克思主义，马克威分析软件",
    "[急聘]运营微信公众号，关注公众号数据，数据来源分析",
]


@pytest.mark.parametrize(("typed", "text"), CLEANED)
def test_markup_is_removed(typed, text):
    assert clean_text(typed) == text


@pytest.mark.parametrize("watermark", WATERMARKS.split("|"))
@pytest.mark.parametrize("sentence", ["熟悉Java。{}", "{}熟悉Java。", "熟悉Java；{}网络编程"])
def test_the_watermark_leaves_no_trace(watermark, sentence):
    assert clean_text(sentence.format(watermark)) == sentence.format("")


@pytest.mark.parametrize("text", UNTOUCHED)
def test_text_that_looks_like_markup_survives(text):
    assert clean_text(text) == text


PIECES = (
    "< > </ p b br & amp; lt; gt; [ ] ' , \\ n 马 克 数据 网 来源： （ ） 138 1234 5678 010 - @ # a .com 微信"
    " qq : 加 電話 😀 Ｖ x"
)
TEXTS = st.lists(st.sampled_from([*PIECES.split(), " ", "\n", "\u200b"]) | st.text(max_size=2), max_size=14).map(
    "".join
)


@given(TEXTS)
def test_cleaning_twice_changes_nothing(typed):
    text = clean_text(typed)
    assert clean_text(text or "") == text


@given(TEXTS)
def test_a_long_text_is_cleaned_as_a_short_one_is(typed):
    padding = "熟悉數據庫😀" * 20
    short = clean_text(f"熟\n{typed}\n悉")
    assert clean_text(f"{padding}熟\n{typed}\n悉") == padding + short
