import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skilltide
from skilltide.matching.words import load_words
from tests.skilltide.matching.samples import CAREER, facts

FIELDS = ("name", "sex", "age", "year", "marital", "ethnic", "place", "latin")
PEOPLE = [
    dict(zip(FIELDS, values, strict=True))
    for values in (
        ("张伟", "男", "28", "1998", "未婚", "汉族", "湖南长沙", "Wei Zhang"),
        ("高峰", "女", "45", "1981", "已婚已育", "维吾尔族", "深圳", "Julia Chen"),
        ("欧阳文静", "女", "三十二", "1994", "离异", "朝鲜族", "吉林省延边朝鲜族自治州", "Ruby Smith"),
        ("程序", "男", "19", "2007", "丧偶", "回族", "河南省周口市沈丘县", "Chandra Swift"),
        ("买买提·艾力", "男", "56", "1970", "单身", "藏族", "新疆喀什", "Li Na"),
        ("金融", "女", "23", "2003", "已婚", "蒙古族", "上海", "Ada Wang"),
    )
]
LAYOUTS = [
    "姓名：{name}\n性别：{sex}\n年龄：{age}\n婚姻状况：{marital}\n民族：{ethnic}\n籍贯：{place}\n出生年月：{year}年5月\n@",
    "姓　　名：{name}　性　别：{sex}　籍　贯：{place}　期望城市：北京\n@",
    "{name}\n{sex} | {age}岁 | {marital} | {ethnic} | {place}\n@",
    "{name} {sex} {year}.05 {ethnic} {marital} {place} 5年经验\n@",
    "{name}/{sex}/{age}岁/{place}人/本科\n@",
    "# {name}的简历\n**籍贯**：{place}，**民族**：{ethnic}\n@",
    "个人简历\n{name}（{latin}）\n{year}年生，{ethnic}，{place}人\n@",
    "姓名\t{name}\t性别\t{sex}\n出生日期\t{year}-05-12\t籍贯\t{place}\n期望城市\t北京\t民族\t{ethnic}\n@",
    "|姓名|性别|籍贯|期望城市|出生年份|\n|--|--|--|--|--|\n|{name}|{sex}|{place}|北京|{year}|\n@",
    "姓名\n{name}\n籍贯\n{place}\n@",
    "籍贯\n期望城市\n{place}\n北京\n@",
    "我叫{name}，{sex}，今年{age}岁，{marital}，{ethnic}，来自{place}，有5年Java开发经验。\n@",
    "{name}，{sex}，{year}年5月出生于{place}，{ethnic}，希望在北京工作。\n@",
    "@本人{name}是一名{age}岁的{ethnic}{sex}性工程师，老家在{place}，{year}年出生，熟悉Docker。",
    "@{name}负责过支付系统。\n{name}的简历 第1页",
    "求职意向：Java开发 | 北京 | 20K 籍贯：{place}\n@联系人 {name} ruby.{year}@example.com",
    "求职意向：Java开发 {sex} {age}岁 {place}\n@",
    "期望城市：北京，{place}人，{year}年至今一直住在{place}\n@",
    "{latin}\nBorn in {year}, {year}/05/12\nGender: {sex}, Age: {age}, Hometown: {place}\n@",
    "大家好，我是{name}，一个来自{place}的{ethnic}人，生于{year}年。\n@",
    "姓名：{name}性别：{sex}民族：{ethnic}籍贯：{place}学历：本科\n@",
    "@Name: {latin}\nDate of Birth: {year}-05-12\n【籍贯】{place}【婚否】{marital}",
]


def written(layout, person):
    before, after = layout.replace("@example", "\0").split("@")
    return (before + CAREER + after).replace("\0", "@example").format(**person)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_nothing_that_a_score_reads_changes_with_the_person(reader, layout):
    first, *others = (facts(reader.resume(written(layout, person))) for person in PEOPLE)
    for other in others:
        assert other == first
    _, career, cities, *_ = first
    assert career.years == 5
    assert set(cities) <= {"北京"}


@settings(max_examples=30)
@given(st.sampled_from(PEOPLE), st.permutations(FIELDS[1:7]), st.integers(0, 6), st.sampled_from(" |，/\n\t"))
def test_bare_details_in_any_order_read_as_none_at_all(reader, person, fields, count, separator):
    values = [person["name"], *(person[field] + "岁" * (field == "age") for field in fields[:count])]
    assert facts(reader.resume(f"{separator.join(values)}\n{CAREER}")) == facts(reader.resume(CAREER))


def test_every_score_is_the_same_whoever_the_file_is_named_for(tmp_path, postings_file):
    results = []
    for person in PEOPLE[:3]:
        path = tmp_path / "{name}_{sex}_{age}岁_{place}.txt".format(**person)
        path.write_text(written(LAYOUTS[2], person), "utf-8")
        results.append(skilltide.match(path, input=postings_file))
    assert results[0].equals(results[1])
    assert results[0].equals(results[2])
    assert results[0]["score"].nunique() > 3


def test_the_vocabulary_has_no_word_for_a_personal_detail():
    assert not load_words().numbers.keys() & {
        "男",
        "男性",
        "女性",
        "女士",
        "已婚",
        "汉族",
        "年龄",
        "湖南",
        "深圳",
        "宝妈",
    }


def test_work_that_looks_personal_is_kept(reader):
    resume = reader.resume("保安\n高并发 | 微信 | 成本核算\n负责女装店的陈列")
    assert {"高并发", "成本核算"} <= resume.skills
    assert resume.career.titles == ["保安"]
    assert load_words().numbers["女装"] in resume.words.words
