import pytest

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.fields.employers import employer_key, load_employer_aliases


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        (
            "星河科技深圳",
            ["星河科技（深圳）有限公司", "星河科技(深圳) 有限责任公司", "星河科技【深圳】股份有限公司", "星河科技深圳"],
        ),
        ("云图资讯", ["雲圖資訊股份有限公司", "云图资讯公司", "云图资讯有限公司（马 克 数 据 网）"]),
        ("云图北京分公司", ["云图有限公司北京分公司", "云图股份有限公司（北京分公司）"]),
        ("acme", ["ACME Co., Ltd.", "Ａｃｍｅ Inc", "Acme Pte. Ltd", "acme"]),
        ("costco", ["Costco"]),
        ("保密技术", ["保密技术有限公司"]),
    ],
)
def test_spellings_of_an_employer_share_a_key(key, spellings):
    assert set(map(employer_key, spellings)) == {key}


@pytest.mark.parametrize(
    "typed",
    [
        "某知名公司",
        "北京某小型电子半导体公司",
        "保密",
        "公司名称保密",
        "知名互联网公司",
        "世界500强企业",
        "Confidential",
        "***公司",
        "有限公司",
    ],
)
def test_a_placeholder_has_no_key(typed):
    assert employer_key(typed) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("separator", [",", "\t", ";"])
@pytest.mark.parametrize("header", ["", "alias,employer\r\n", "别名,公司\r\n"])
def test_aliases_as_excel_saves_them(tmp_path, encoding, separator, header):
    text = f"{header}星河,星河科技\r\n,\r\n星河科技,深圳市星河科技有限公司,\r\n云图,云图有限公司\r\n"
    (path := tmp_path / "aliases.csv").write_bytes(text.replace(",", separator).encode(encoding))
    assert load_employer_aliases(path) == {"星河": "深圳市星河科技", "星河科技": "深圳市星河科技"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("甲,乙\n乙,丙\n丙,甲\n", "circle"),
        ("甲,乙\n甲,丙\n", "Row 2 .* second"),
        ("甲,乙\n丙\n", "Row 2 .* does not name"),
    ],
)
def test_bad_aliases_are_refused_with_the_cause(tmp_path, text, cause):
    (path := tmp_path / "aliases.csv").write_text(text, "utf-8")
    with pytest.raises(SkilltideError, match=cause):
        load_employer_aliases(path)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(SkilltideError, match="Cannot read"):
        load_employer_aliases(tmp_path / "aliases.csv")
