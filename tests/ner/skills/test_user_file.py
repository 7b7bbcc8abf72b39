from itertools import permutations
from pathlib import Path

import pytest

from ner.skills import Skill, load_skill_names
from skilltide_core.errors import SkilltideError

HEADER = "name,aliases,type,category,english,exclude\n"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        file = tmp_path / "skills.csv"
        file.write_bytes(text.encode(encoding))
        return load_skill_names(file)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_file_is_read_as_excel_saves_it(load, encoding, delimiter):
    text = "Name,Aliases,Type,\r\n,,,\r\n沟通能力,会说话|嘴甜、能聊,,\r\n星图,,tool,\r\n".replace(",", delimiter)
    names = load(text, encoding)
    assert {names.resolve(alias).name for alias in ("会说话", "嘴甜", "能聊")} == {"沟通能力"}
    assert names.resolve("星图") == Skill("星图", "tool", "other", None)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_file_with_one_short_chinese_word_is_read_right(load, encoding):
    words = "蟒蛇 派森 大蛇 爬虫语 脚本语 小蛇 写码 胶水 拍森 数分 量化 模型 学习"
    for word in words.split():
        assert load(f"name,aliases\nPython,{word}\n", encoding).resolve(word).name == "Python"


def test_a_new_skill_gets_versions_tails_and_mending(load):
    names = load(HEADER + "Zorblax,ZBX,tool,backend,Zorblax,\n")
    skills = {names.resolve(term) for term in ("zorblax", "ZBX", "Zorblax 2.0", "zbx框架", "Zorbalx")}
    assert skills == {Skill("Zorblax", "tool", "backend", "Zorblax")}
    assert names.suggest("zorbl")[0].name == "Zorblax"


def test_an_alias_overrides_every_shipped_meaning(load):
    names = load(HEADER + "人工智能,AI\nPowerShell,PS@tool\n")
    assert names.resolve("AI", "tool").name == "人工智能"
    assert names.resolve("ps", "tool").name == "PowerShell"
    assert names.resolve("ps").name == "Photoshop"


def test_changed_details_reach_every_alias(load):
    assert load(HEADER + "JavaScript,,,frontend\n").resolve("js") == Skill(
        "JavaScript", "tool", "frontend", "JavaScript"
    )


def test_a_row_may_name_its_skill_by_an_alias(load):
    assert load(HEADER + "k8s,kube\n").resolve("kube").name == "Kubernetes"


def test_a_skill_listed_as_an_alias_is_merged_whole(load):
    names = load(HEADER + "CAD,AutoCAD\nK8s,Kubernetes,tool\n")
    assert {names.resolve(term).name for term in ("AutoCAD", "AutoCAD 2020")} == {"CAD"}
    assert {names.resolve(term).name for term in ("k8s", "Kubernetes", "k8")} == {"K8s"}


def test_an_alias_given_a_type_becomes_its_own_skill(load):
    names = load(HEADER + "Vue3,,tool\n设计,,expertise\n")
    assert [names.resolve(term).name for term in ("vue 3", "vue2", "设计")] == ["Vue3", "Vue", "设计"]


def test_excluding_a_name_excludes_the_skill_and_an_alias_only_itself(load):
    names = load(HEADER + "Excel,,,,,yes\njs,,,,,是\nfoo bar,baz,,,,TRUE\n")
    assert {names.resolve(term) for term in ("Excel", "Excle", "MS Excel", "JS", "FooBar", "baz")} == {None}
    assert names.resolve("JavaScript").name == "JavaScript"
    assert "Excel" not in [skill.name for skill in names.suggest("excel")]
    assert load_skill_names().resolve("Excel").name == "Excel"


def test_the_order_of_rows_makes_no_difference(load):
    rows = ["Zorblax,zb\n", "Zorblax,Flask,tool\n", "Zorblax,,,backend\n"]
    for order in permutations(rows):
        names = load(HEADER + "".join(order))
        assert names.resolve("zb") == names.resolve("Flask") == Skill("Zorblax", "tool", "backend", None)


def test_an_edit_is_seen_and_changes_the_fingerprint(load):
    first = load(HEADER + "Python,snake\n")
    assert load(HEADER + "Python,snake\n") is first
    second = load(HEADER + "Ruby,snake\n")
    assert second.resolve("snake").name == "Ruby"
    assert len({first.fingerprint, second.fingerprint, load_skill_names().fingerprint}) == 3


@pytest.mark.parametrize("text", ["", "\n", HEADER])
def test_an_empty_file_changes_nothing(load, text):
    assert load(text).resolve("js").name == "JavaScript"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Python,py\n", "line 1: there is no column called name"),
        ("name,alias\n", "line 1: the column 'alias' is unknown"),
        ("name,type,type\n", "line 1: the column 'type' is repeated"),
        ("name,aliases\n\nPython,a,b\n", "line 3: a cell lies outside"),
        ('name,aliases\nPython,"a\nb"\nPyhton,c\n', "line 4: Pyhton is not in the table"),
        ('name,aliases\nPython,"a\nRuby,b\n', "line 2: not valid CSV"),
        (HEADER + ",py\n", "line 2: the name is empty"),
        (HEADER + "Python,++?|--\n", "line 2: '\\+\\+\\?' has no letter"),
        (HEADER + "Foo,,tol\n", "line 2: 'tol' is not a type"),
        (HEADER + "Python,py@tol\n", "line 2: 'tol' is not a type"),
        (HEADER + "Foo,,,,,maybe\n", "line 2: exclude is 'maybe'"),
        (HEADER + "Foo,,tool\nfoo,,soft\n", "line 3: the type of Foo is soft here and tool on line 2"),
        (HEADER + "Python,x1\nRuby,X1\n", "line 3: X1 means Ruby here and Python on line 2"),
        (HEADER + "Python,Ruby\nRuby,Python\n", "line 2: Ruby means Python here and Ruby on line 3"),
        (HEADER + "Python,Ruby@tool\n", "line 2: Ruby is a skill's name"),
        (HEADER + "Python,x1\nx1,,,,,yes\n", "line 3: x1 is excluded here and given a meaning on line 2"),
        (HEADER + "AI@tool,,,,,yes\n", "line 2: an exclusion holds for every type"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(load, text, message):
    with pytest.raises(SkilltideError, match=f"skills.csv, {message}"):
        load(text)


def test_a_missing_or_binary_file_is_refused(tmp_path):
    file = tmp_path / "skills.xlsx"
    with pytest.raises(SkilltideError, match="Cannot read"):
        load_skill_names(file)
    file.write_bytes(b"PK\x03\x04\x14\x00\xff\xff\x80\x00\xff")
    with pytest.raises(SkilltideError, match="not a CSV file"):
        load_skill_names(file)


def test_big5_is_refused_rather_than_misread(load):
    with pytest.raises(SkilltideError, match="save it as CSV UTF-8"):
        load("name,aliases\n溝通能力,會說話|口才好\n", "cp950")


def test_the_manuals_example_does_what_it_says(load):
    manual = (Path(__file__).parents[3] / "docs" / "skills.md").read_text(encoding="utf-8")
    names = load(manual.split("```csv\n")[1].split("```")[0])
    found = [names.resolve(term).name for term in ("kube", "巨量星图", "AutoCAD", "vue3")]
    assert found == ["Kubernetes", "星图", "CAD", "Vue3"]
    assert names.resolve("办公自动化软件") is None
