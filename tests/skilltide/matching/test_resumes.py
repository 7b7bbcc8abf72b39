import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skilltide.matching.vacancies import FIELDS, read_demands
from skilltide_core.errors import SkilltideError
from tests.skilltide.matching.samples import CAREER


@pytest.mark.parametrize(
    ("text", "education", "years", "student"),
    [
        (CAREER, "bachelor", 5, False),
        ("高中毕业，做餐饮九年", "high_school", 9, False),
        ("某职业技术大学 大专\n2020年1月至今 某公司 会计\n2021.01-2022.01 项目：成本核算", "associate", 7, False),
        ("某大学 硕士 2025.09-2028.06\n2026.07-2026.09 某公司 算法实习生", "master", 0, True),
        ("2018.09-2021.06 某大学 本科\n2021.07-2023.07 某大学 辅导员\n负责指导研究生", "bachelor", 2, False),
        ("2015.01-2025.01 某公司 销售经理\n2020.09-2023.06 某大学 MBA（在职）", "master", 10, False),
        ("B.Sc., Some University, 2015-2019\nData Analyst, Jan 2020 - Jan 2023", "bachelor", 3, False),
        ("本科 2024年毕业，会Java", "bachelor", 2.5, False),
        ("工作年限\t8\n学历\t博士\n熟悉Python", "doctor", 8, False),
        ("1990年5月 熟悉Java", None, None, False),
    ],
)
def test_degree_and_years(reader, text, education, years, student):
    assert reader.resume(text).career[:3] == (education, years, student)


@pytest.mark.parametrize(
    ("text", "titles", "cities", "pay"),
    [
        ("求职意向：Java开发 | 深圳 | 20-25K", ["Java开发"], ("深圳",), 20000),
        ("期望职位：产品经理\n期望城市：北京、上海\n期望薪资：年薪30万", ["产品经理"], ("北京", "上海"), 25000),
        ("现居长沙，希望去杭州发展，期望月薪1.5万", [], ("杭州",), 15000),
        ("籍贯：长沙 现居：北京 目前薪资：10K", [], (), None),
    ],
)
def test_wishes(reader, text, titles, cities, pay):
    resume = reader.resume(f"{text}\n{CAREER}")
    assert (resume.wanted_titles, resume.wanted_cities, resume.wanted_pay) == (titles, cities, pay)
    assert resume.career.titles[0] == "Java开发工程师"


def test_a_specific_skill_shows_the_general_one(reader):
    assert {"MySQL", "数据库", "SQL"} <= reader.resume("熟悉MySQL").skills


@pytest.mark.parametrize(
    ("description", "education", "years"),
    [
        ("1.本科及以上学历，硕士优先；2.3年以上经验", "bachelor", 3),
        ("公司成立10年，与多所大学合作。要求3-5年相关工作经验，大专以上", "associate", 3),
        ("2020年上市，每年2次旅游", None, None),
        ("1、五年以上销售经验", None, 5),
    ],
)
def test_a_description_states_what_the_board_does_not(description, education, years):
    demands = read_demands(dict.fromkeys(FIELDS) | {"description": description})
    assert (demands.education, demands.years) == (education, years)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "empty"), ("姓名：张伟 性别：男", "nothing of work"), ("张伟" * 25_001, "limit")],
    ids="abc",
)
def test_a_refusal_names_the_cause_and_quotes_nothing(reader, text, cause):
    with pytest.raises(SkilltideError, match=cause) as refusal:
        reader.resume(text)
    assert "张伟" not in str(refusal.value)


_PIECES = [
    *"\n\t|:：-.()（）/ \0年月",
    "2020",
    "13",
    "99",
    "至今",
    "姓名",
    "期望城市",
    "求职意向",
    "北京",
    "大学",
    "经验",
    "K",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=25))
def test_any_text_is_read(reader, pieces):
    resume = reader.resume("熟悉Java开发\n" + "".join(pieces))
    assert resume.career.years is None or resume.career.years >= 0
    assert "Java" not in repr(resume)
