import pytest

from skilltide_core.postings.fields.industries import Industry, parse_industry
from skilltide_core.postings.fields.tables import listed, read_table

NAMES = {row["code"]: row["name"] for row in read_table("gbt4754")}
LABELS = {
    "I65": [
        "计算机软件,互联网/电子商务",
        "行业：IT服务/系统集成",
        "计算机软件-天使轮-50-99人",
        "電腦軟體服務業",
        "I65",
        "6513",
        "医疗软件",
    ],
    "I64": [
        "互联网 金融",
        "移动互联网|社交网络",
        "['电商', '金融']",
        "民营公司 | 50-150人 | 互联网",
        "领域/融资：电子商务，C轮",
    ],
    "I": ["计算机/互联网", "I 信息传输、软件和信息技术服务业", "Information Technology and Services"],
    "C39": ["通信/电信/网络设备", "C39计算机、通信和其他电子设备制造业", "Semiconductor Manufacturing", "半導體製造業"],
    "C36": ["制造业-汽车制造业", "汽车研发/制造"],
    "C": ["快速消费品(食品、饮料、化妆品)", "食品饮料", "文体/办公设备制造", "c"],
    "F": ["批发/零售", "鞋類／布類／服飾品零售業"],
    "J": ["金融/投资/证券", "非银金融", "Financial Services"],
    "J67": ["基金/证券/期货/投资", "投资/融资"],
    "J69": ["互联网金融"],
    "L72": ["专业服务(咨询、人力资源、财会)", "Staffing and Recruiting"],
    "R": ["R85"],
    "R86": ["R85 新闻和出版业"],
}


@pytest.mark.parametrize(("typed", "code"), [(typed, code) for code, cells in LABELS.items() for typed in cells])
def test_the_first_label_gives_section_and_division(typed, code):
    assert parse_industry(typed) == Industry(NAMES[code[0]], NAMES[code] if code[1:] else None)


@pytest.mark.parametrize(
    "typed", ["其他", "其他,计算机软件", "多元化业务集团公司", "综合", "S90", "民营公司", "50-150人", "北京", "J39"]
)
def test_no_industry_is_guessed(typed):
    assert parse_industry(typed) is None


def test_the_standard_reads_as_itself():
    for row in read_table("gbt4754"):
        section = NAMES[row["code"][0]]
        assert parse_industry(row["name"]).section == section
        assert {parse_industry(name).section for name in listed(row["groups_and_classes"])} <= {section}


def test_every_listed_label_has_one_meaning():
    for row in read_table("industry_labels"):
        for label in listed(row["labels"]):
            industry = parse_industry(label)
            assert (industry and industry.section) == NAMES.get(row["code"][:1]), label
