from collections import Counter

import pytest

from skilltide_core.data_tables import read_rows
from skilltide_core.folding import fold
from skilltide_core.postings.columns import FIELDS, field_of, header_key, layout_of


@pytest.mark.parametrize(
    ("field", "headers"),
    [
        (
            "description",
            ["职位描述", "職位描述", " Job Description ", "jobDesc", "职位描述(原文)", "data.jobDetail", "zwms"],
        ),
        ("title", ["positionName", "JOB_TITLE", "职位名称 Job Title", "RecruitPostName", "job.title", "岗位\n名称"]),
        ("company", ["companyFullName", "brandName", "company.name", "comp.compName", "hiringOrganization.name"]),
        ("salary_min", ["最低月薪(元)", "salary.min", "min_salary_k", "薪资（最低）"]),
        ("posted_on", ["posted_at", "datePosted", "招聘发布日期"]),
        ("contact", ["联系人", "HR姓名", "hrName", "bossTitle", "recruiter.name", "公司电话", "E-mail", "發布者"]),
        ("description", ["jobInfo.jobDetail.detailedPosition.jobDesc", "vacancy.jobDescPC", "description_raw"]),
        ("other", ["jobDetail.latitude", "jobDetail.company.description", "company.jobDescription"]),
        ("contact", ["jobDetail.hrInfo.title", "staffCard.name"]),
        ("ignore", ["序号", "Unnamed: 0", "", "_id", "stored_at"]),
        ("other", ["公司简介", "公司描述", "company.description", "描述(公司)", "detailed_intro", "职位描述长度"]),
        ("other", ["origin", "text_id", "tags", "company_url", "公司地点", "招聘结束日期", "平均薪资"]),
    ],
)
def test_headers(field, headers):
    assert {header: field_of(header) for header in headers} == dict.fromkeys(headers, field)


def test_the_better_spelling_wins_wherever_it_stands():
    assert layout_of(("工作地点", "来源", "工作城市", "来源平台")).fields == {"source": (3, 1), "city": (2, 0)}


def test_map_overrides_and_can_leave_a_field_empty():
    layout = layout_of(("职位描述", "Notes", "城市"), (("city", ""), ("description", "notes")))
    assert layout.fields == {"description": (1,)}


def test_the_table_is_folded_and_gives_each_spelling_one_meaning(pytestconfig):
    rows = read_rows(pytestconfig.rootpath / "skilltide_core/postings/data/columns.csv")
    table = [(row["field"], row["spellings"].split()) for row in rows]
    assert {field for field, _ in table} == {*FIELDS, "maybe_description", "contact", "ignore", "other"}
    assert [word for _, words in table for word in words if fold(word) != word] == []
    meanings = {(header_key(word), field) for field, words in table for word in words if "*" not in word}
    assert [key for key, count in Counter(key for key, _ in meanings).items() if count > 1] == []
