"""Degree, experience, headcount and job type, which boards often put in one cell."""

import pytest

from skilltide_core.postings.fields.education import parse_education
from skilltide_core.postings.fields.experience import parse_experience
from skilltide_core.postings.fields.headcount import parse_headcount
from skilltide_core.postings.fields.job_type import parse_job_type


def cases(table):
    return [(typed, value) for value, cells in table.items() for typed in cells.split("|")]


DEGREES = {
    "none": "不限 3-5年|不限|不拘|不限制|无学历要求|6个月,学历不限|学历：不限|Any",
    "junior_high": "初中及以下|小学|高中以下",
    "high_school": "中等专科|技工学校|高中、專科、大學|High School",
    "associate": "專科以上|高职|Associate's degree|大专/本科",
    "bachelor": "大学本科|本科及以上，硕士优先|Bachelor's Degree|大學、碩士|本硕博|经验不限-统招本科-DFX测试"
    "|本科，专业不限",
    "master": "3-5年-硕士-大学合作|硕 士|MBA/EMBA|研究生|碩士|Master",
    "doctor": "博士研究生|Ph.D.|博士后",
    None: "经验不限|3-5年|应届生|其他|Scrum Master|大学英语四级",
}
YEARS = {
    0: "0|不限|不拘|无经验|无需经验|无工作经验|应届毕业生|经验在读|1年以下|一年以内|0-2年|<1年|不满1年"
    "|Entry level|在校/应届|经验不限-本科",
    0.5: "半年以上|6个月以上经验",
    1: "1|1.0|1年经验|1-3年-本科-界面测试|1～3 years|一至三年|1年以上3年以下|1-3",
    2: "两年以上|两三年|2年及以上,本科|2+ years|不少于2年",
    10: "十年以上|10年以上|经验10年",
    None: "学历不限|5天/周|6个月|招2人|2024年|99|3年制大专|2024-01-02|15-30k",
}
OPENINGS = {
    2: "2|2.0|2 人|2人|招2人|招聘2人|招聘人数：2|两名|2-5人|2人以上|需求人數：2~3人",
    100: "100|100人|招100人",
    None: "若干|招若干人|0|50-150人|2000人以上|3-4年经验|本科|2.5|招聘2025届",
}
JOB_TYPES = {
    "full_time": "全职|全職|正職|Full-time|FULL_TIME|社招全职|全职(实习期3个月)",
    "part_time": "兼职|Part time|工讀|兼职/临时",
    "internship": "实习|實習生|Intern|INTERNSHIP|全职实习|暑期实习",
    None: "全职/兼职|校招|社招|International|全日制本科|Contract",
}


@pytest.mark.parametrize(("typed", "degree"), cases(DEGREES))
def test_the_least_degree(typed, degree):
    assert parse_education(typed) == degree


@pytest.mark.parametrize(("typed", "years"), cases(YEARS))
def test_the_least_experience(typed, years):
    assert parse_experience(typed) == years


@pytest.mark.parametrize(("typed", "count"), cases(OPENINGS))
def test_headcount(typed, count):
    assert parse_headcount(typed) == count


@pytest.mark.parametrize(("typed", "job_type"), cases(JOB_TYPES))
def test_job_type(typed, job_type):
    assert parse_job_type(typed) == job_type


@pytest.mark.parametrize(
    "typed",
    [
        "上海\xa0\xa0|\xa0\xa03-4年经验\xa0|\xa0本科 | 招2人 | 全职 | 01-03发布",
        "['上海', '3-4年经验', '本科', '招2人', '全职']",
        "30k-40k /上海 /经验3-5年 /本科及以上 /全职 /2人",
        "上海3-5年本科招2人全职",
    ],
)
def test_each_parser_takes_its_own_part_of_a_compound_cell(typed):
    found = [parse(typed) for parse in (parse_experience, parse_education, parse_headcount, parse_job_type)]
    assert found == [3, "bachelor", 2, "full_time"]
