import pickle
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.skills import TYPES, Skill, fold_term, load_skill_names, variants
from ner.skills import names as names_module
from ner.skills.table import DATA, shipped_spellings

NAMES = load_skill_names()
SAME = {
    "Java": "ＪＡＶＡ|java|Java开发|Java 8|Java1.8|JAVA语言",
    "JavaScript": "js|Java Script|Javascirpt|javascipt",
    "Python": "Python 3.8|python3|Python2/3|pytohn|Python3.x|Pythonn|Python programming",
    "C": "C语言|C語言",
    "C++": "c ++|Ｃ＋＋|C++11|C++14/17|C++语言",
    "C#": "c＃|C♯|CSharp",
    ".NET": ".net|dotnet|.NET 6|.Net4.5",
    "Go": "Golang|Go语言|Go 1.21",
    "Vue": "Vue3|Vue.js|vue2.x|Vue3框架|VueJS",
    "HTML": "HTML5|H5",
    "Linux": "Liunx|Liunx操作系统|Linux系统",
    "Excel": "Excle|MS Excel|Excel 2016",
    "Office": "Office2016|Office办公软件",
    "Photoshop": "PS|Photoshop CS6",
    "Oracle": "Oracle 11g|Oracle数据库",
    "MySQL": "MySQL数据库|mysql5.7|Msyql",
    "SQL Server": "MSSQL|SqlServer2008 R2",
    "Spring Boot": "springboot|Spring-Boot|Spring Boot框架开发",
    "Kubernetes": "k8s|Kuberntes|Kubernates",
    "Kafka": "Apache Kafka",
    "OpenCV": "OpenCV3",
    "YOLO": "YOLOv8",
    "ISO9001": "ISO 9001:2015|ISO9001认证",
    "自然语言处理": "NLP|自然語言處理|natural language processing|NLP算法",
    "机器学习": "機器學習|Machine Learning",
    "数据库": "資料庫|database",
    "软件测试": "軟體測試|软件测试经验",
    "沟通能力": "沟通技巧|communication skills|良好的沟通能力|善于沟通|溝通能力",
    "注册会计师": "CPA|CPA证书",
    "PMP": "PMP证书|PMP认证",
    "英语六级": "CET-6|cet6|英语CET-6|英语6级|英语六级以上",
    "中级职称": "中级及以上职称",
    "英语": "英文|英语口语|English",
}
NEIGHBOURS = (
    "Flask|Flash|JSP|JavaScript|Java|C|C#|C++|MSSQL|MySQL|React|Preact|Nest|Next|Nuxt|OpenCL|OpenGL|OpenCV|Spring|"
    "Spring Boot|ISO9001|ISO14001|英语四级|英语六级|C1驾照|C2驾照|驾照|S3|3D|Canva|Canvas|OpenAI|OpenAPI|Web|Web3"
)
NEW_NAMES = (
    "Scapy|FastAI|Sprint|Flasky|Pytorchy|Redix|Nixt|Rython|PostgREST|Pointer|Election|OpenML|ISO 2000|ISO50002|IP67|"
    "PS5|S8|R2|C3驾照|Go2|contact management|future|销售系统|调度算法|AI平台|华为认证|Sparkskills|"
    "服务器软件|焊接工具|principles|requires"
)


@pytest.mark.parametrize(("name", "spellings"), SAME.items())
def test_spellings_of_a_skill_get_its_name(name, spellings):
    found = {spelling: NAMES.resolve(spelling).name for spelling in spellings.split("|")}
    assert found == dict.fromkeys(found, name)


def test_neighbours_stay_apart():
    skills = [NAMES.resolve(term) for term in NEIGHBOURS.split("|")]
    assert all(skill.type for skill in skills)
    assert len(set(skills)) == len(skills)


@pytest.mark.parametrize("term", NEW_NAMES.split("|"))
def test_a_term_outside_the_table_keeps_its_own_spelling(term):
    assert NAMES.resolve(term, "tool") == Skill(fold_term(term), None, None, None)


def test_an_alias_may_depend_on_the_span_type():
    assert NAMES.resolve("AI", "tool").name == "Illustrator"
    assert NAMES.resolve("AI", "expertise").name == NAMES.resolve("AI").name == "人工智能"


def test_a_known_skill_has_the_tables_type():
    assert NAMES.resolve("python", "soft") == Skill("Python", "tool", "programming_language", "Python")


@pytest.mark.parametrize("text", ["开发", "設計", "", "、"])
def test_general_words_and_punctuation_are_not_skills(text):
    assert NAMES.resolve(text, "expertise") is None


PIECES = st.sampled_from([spelling for spelling, _, _ in shipped_spellings()][::7])
PIECES |= st.sampled_from(["开发", "证书", "能力", "3", "2.0", " ", "-", "s", "以上"]) | st.text(max_size=3)


@given(st.lists(PIECES, max_size=4).map("".join), st.sampled_from([None, *TYPES]))
def test_resolving_a_name_gives_that_name_again(text, span_type):
    if skill := NAMES.resolve(text, span_type):
        assert NAMES.resolve(skill.name, span_type) == NAMES.resolve(skill.name) == skill


def test_a_very_long_term_is_only_folded():
    term = "java" + "开发" * 100_000
    assert NAMES.resolve(term) == Skill(term)


@pytest.mark.parametrize(("term", "name"), [("kubernets集", "Kubernetes"), ("机器学", "机器学习"), ("pyhtn", "Python")])
def test_near_skills_are_suggested(term, name):
    suggested = NAMES.suggest(term)
    assert name in [skill.name for skill in suggested]
    assert len(set(suggested)) == len(suggested) <= 3


@pytest.mark.parametrize("term", ["", "qqqzzzxxx", "魑魅魍魉"])
def test_nothing_is_suggested_for_a_far_term(term):
    assert NAMES.suggest(term) == []


def test_a_pickle_is_small_and_needs_no_file(tmp_path):
    file = tmp_path / "skills.csv"
    file.write_text("name,aliases\nPython,蟒蛇\n", encoding="utf-8")
    names = load_skill_names(file)
    pickled = pickle.dumps(names)
    file.unlink()
    program = (
        "import pickle, sys; names = pickle.load(sys.stdin.buffer);"
        "print(names.resolve('\\u87d2\\u86c7').name, names.fingerprint, 'pandas' in sys.modules)"
    )
    worker = subprocess.run([sys.executable, "-c", program], input=pickled, capture_output=True, check=True)
    assert worker.stdout.decode().split() == ["Python", names.fingerprint, "False"]
    assert len(pickled) < 1000


@pytest.mark.parametrize("edited", ["data/skills_software.csv", "data/affixes.csv", "variants.py"])
def test_the_fingerprint_follows_the_table_and_the_rules(edited, tmp_path, monkeypatch):
    before = NAMES.fingerprint
    copy = shutil.copytree(DATA.parent, tmp_path / "skills")
    monkeypatch.setattr(names_module, "DATA", copy / "data")
    assert names_module.SkillNames().fingerprint == before
    with (copy / edited).open("a") as file:
        file.write("x")
    assert names_module.SkillNames().fingerprint != before


@given(st.text("abe", min_size=5, max_size=12))
def test_the_quick_check_for_slips_rules_none_out(typed):
    shortened = set(variants._shortened(typed))
    assert [meant for meant in variants._slips(typed) if shortened.isdisjoint(variants._shortened(meant))] == []
