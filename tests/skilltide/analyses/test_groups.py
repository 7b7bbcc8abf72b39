import csv

import pytest

from ner.skills import load_skill_names
from skilltide.analyses import public
from skilltide.analyses.groups import SHIPPED
from skilltide_core.errors import SkilltideError
from tests.skilltide.markets import counted


def asking(postings, *terms):
    return sum(bool(set(terms) & set(posting["skills"])) for posting in counted(postings))


def test_every_shipped_member_is_in_the_skill_table():
    with SHIPPED.open(encoding="utf-8") as file:
        members = [name.removeprefix("not:") for row in csv.DictReader(file) for name in row["members"].split("|")]
    skills = {name: load_skill_names().resolve(name) for name in members if ":" not in name}
    assert [name for name, skill in skills.items() if not (skill and skill.type)] == []
    assert public.groups().group.nunique() == 12


def test_a_posting_counts_once_for_a_group(warehouse, postings):
    top = public.top(groups=True, warehouse=warehouse).set_index("skill")
    assert top.postings["social_skills"] == asking(postings, "沟通", "团队合作")
    assert top.postings["ai_skills"] == asking(postings, "PyTorch", "机器学习")


@pytest.mark.parametrize(
    ("typed", "name"),
    [("js", "JavaScript"), ("ＪＡＶＡ", "Java"), ("ZQ1XV", "zq1xv"), ("zq1-xv", "zq1xv"), ("COBOL", "COBOL")]
    + [(typed, "ai_skills") for typed in ("ai_skills", "AI skills", "group:ai", "AI技能")]
    + [("cognitive", "cognitive_skills")],
)
def test_names_are_forgiving(warehouse, typed, name):
    assert set(public.trend(typed, warehouse=warehouse).skill) == {name}


@pytest.mark.parametrize(
    ("typed", "message"), [("kuberxxxtes", "Kubernetes"), ("group:socail", "social_skills"), ("", "Unk")]
)
def test_an_unknown_name_gets_suggestions(warehouse, typed, message):
    with pytest.raises(SkilltideError, match=message):
        public.trend(typed, warehouse=warehouse)


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8", ","), ("utf-8-sig", ";"), ("gbk", ","), ("utf-16", "\t")]
)
def test_a_users_groups_add_to_and_replace_the_shipped_ones(warehouse, postings, tmp_path, encoding, delimiter):
    text = "Group,members\r\n后端,java|js\r\n\r\n后端,zq1xv\r\nAI_skills,category:machine_learning|not:机器学习\r\n"
    (file := tmp_path / "groups.csv").write_bytes(text.replace(",", delimiter).encode(encoding))
    top = public.top(groups=True, warehouse=warehouse, skill_groups=file).set_index("skill")
    assert top.postings["后端"] == asking(postings, "java", "js", "zq1xv")
    assert top.postings["ai_skills"] == asking(postings, "PyTorch")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,skills\na,Java", "columns group and members"),
        ("group,members\na,Java,Python", "line 2"),
        ("group,members\n,Java", "line 2"),
        ("group,members\na,group:b\nb,group:a", "holds itself"),
        ("group,members\na,category:backnd", "Did you mean: backend"),
        ("group,members\na,", "no skill"),
    ],
)
def test_a_faulty_group_file_names_its_fault(tmp_path, text, message):
    (file := tmp_path / "groups.csv").write_text(text)
    with pytest.raises(SkilltideError, match=message):
        public.groups("a", skill_groups=file)
