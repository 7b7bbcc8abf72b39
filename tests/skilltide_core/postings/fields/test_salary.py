import pytest
from hypothesis import given
from hypothesis import strategies as st

from skilltide_core.postings.fields.salary import Salary, parse_salary

RANGES = {
    (
        8000,
        12000,
    ): "96000-144000 CNY YEAR|"
    "8k-12k|8K～12K|８－１２Ｋ|8000.0-12000.0|¥8,000 - ¥12,000|8000-1.2万|8-1.2万|0.8-1.2w|8千-1万2|八千到一万二"
    "|RMB 8000 to 12000 per month|8000元/月-12000元/月|8.0-12.0千/月|12-8K|8k-12k/月|8000--12000|8k-12|8000元至12000元"
    "|8k-12k /北京 /经验5-10年 /本科及以上|上海 | 3-4年经验 | 8-12k|['8-12K']|<b>8-12k</b>|8000-12000元+餐补20元/天"
    "|9.6-14.4万/年|年薪9.6万-14.4万|96000-144000/年|96k-144k per year|8-12K 五险一金|8-12k(年终奖另算)|3-5年 8-12K"
    "|8000-12000元一个月|8k-12kK|8000-12000元/月(含绩效)|月薪8000-12000，年薪15万|8000~12000 CNY",
    (None, 8000): "0-8000|0.0-8000.0|8000以下|8千以下/月|8000元/月以下|≤8k|最高8000|-8000|0-8K|8k以内",
    (8000, None): "8000-nan|底薪8000+提成|"
    "8000.0-0|8000-|8000+|8000+ /月|8k起|8000及以上/月|8000元/月以上|不低于8000元|8K+|9.6万以上/年",
    (8000, 8000): "8000|8000.0|8k|8千/月|8000元|8000-8000",
    (3262.5, 3262.5): "150元/天|日薪150|150/日|150元一天|150元每天",
    (3480, 5220): "20-30元/时|20-30元/小时|时薪20-30",
    (4350, 8700): "1000-2000元/周|200-400元/天 5天/周",
    (15000, 25000): "18-30万|18万-30万\n   |18-30W|1.5-2.5万|1万5-2万5",
    (40000, 60000): "4-6万",
}


@pytest.mark.parametrize(
    ("typed", "ends"),
    [(typed, ends) for ends, cells in RANGES.items() for typed in cells.replace(" | ", "丨").split("|")],
)
def test_salary_becomes_monthly_yuan(typed, ends):
    assert parse_salary(typed) == Salary(*ends)


@pytest.mark.parametrize(
    "typed", ["15-30k·14薪", "15-30K 14薪", "15k-30k*14", "1.5-3万·14薪", "15-30k×14薪", "15-30K（14薪）", "15-30K14薪"]
)
def test_months_are_kept_apart_from_pay(typed):
    assert parse_salary(typed) == Salary(15000, 30000, 14)


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "$5000-8000",
            "5000-8000 USD",
            "NT$36,000",
            "2-3万港币",
            "30万日元",
            "\ue0a1\ue0b2-\ue0c3K",
            "1\ue0a1-20K",
            "1?-20K",
        ),
        *(
            "15-25",
            "150-200",
            "300-500",
            "150000-300000",
            "3-5年",
            "招2人",
            "500-1000人",
            "2019-07-10",
            "13812345678",
            "300元/次",
            "面议·13薪",
            "6-9万",
        ),
        *("待遇面議（經常性薪資達4萬元或以上）", "8000-12000K", "2024年"),
    ],
)
def test_what_is_not_surely_monthly_yuan_is_unknown(typed):
    assert parse_salary(typed) is None


def test_the_board_settles_a_bare_wan_and_the_currency():
    assert parse_salary("6-9万", "liepin") == Salary(5000, 7500)
    assert parse_salary("4-6万", "liepin") == Salary(40000, 60000)
    assert parse_salary("60k-80k", "greenhouse") is None
    assert parse_salary("6-9万", "51job") is None
    assert parse_salary("月薪36,000元以上", "104") is None
    assert parse_salary("月薪人民幣9,000元", "104") == Salary(9000, 9000)


@given(st.integers(1, 99), st.integers(1, 99))
def test_every_spelling_of_a_range_agrees(one, other):
    low, high = sorted((one * 1000, other * 1000))
    spellings = [
        f"{one}-{other}K",
        f"{low}-{high}",
        f"{one}千-{other / 10}万/月",
        f"{one * 1.2:.1f}-{other * 1.2:.1f}万/年",
    ]
    assert {parse_salary(typed) for typed in spellings} == {Salary(low, high)}
