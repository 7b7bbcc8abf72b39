from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skilltide_core.postings.fields.dates import day_first_evidence, needs_crawl_date, parse_date, parse_time

CRAWLED = date(2025, 1, 10)
JULY_14 = (
    "2019-07-14|2019/7/14|2019.07.14|2019.7.14.|20190714|20190714.0|2.0190714e7|2019年7月14日 星期日"
    "|２０１９－０７－１４|19-07-14|19年7月14日"
    "|二〇一九年七月十四日|43660|43660.75|1563062400|1563062400000|1563062400.5|1.5630624e+12|14/07/2019"
    "|7/14/2019|14.07.2019|7/14/19"
    "|July 14, 2019|14 Jul 2019|14-Jul-19|14jul2019|Jul 14th, 2019|Sun, 14 Jul 2019 08:00:00 GMT"
    "|Sun Jul 14 23:00:00 CST 2019"
    "|108/07/14|民國108年7月14日|1080714|发布于2019-07-14|2019-07-14发布|2019-07-13T16:00:00.000Z"
    "|2019-07-13 20:00:00-04:00"
    "|20190714093000|20190714 09:30|2019/7/14 下午 02:22:00|7/14/2019 11:59 PM|/Date(1563062400000)/|2019 07 14"
    "|2019-07-14 09"
    '|{"$date": "2019-07-14T00:00:00Z"}|{"$date": {"$numberLong": "1563062400000"}}|2019年7月14日9时30分'
    "|2019-07-14 00:00:00 +0800"
    "|2019-07-14T09:30:00+08|Sun Jul 14 2019 09:30:00 GMT+0800 (中国标准时间)|2019-07-1409:30:00"
    "|2019-07-14 至 2019-08-14|2019-07-14-09:30"
)


@pytest.mark.parametrize("typed", JULY_14.split("|"))
def test_every_spelling_of_a_day(typed):
    assert parse_date(typed, None) == date(2019, 7, 14)
    assert not needs_crawl_date(typed)


@pytest.mark.parametrize(
    ("typed", "day"),
    [
        *(
            ("上海 | 3-4年经验 | 01-03发布", "2025-01-03"),
            ("刚刚", "2025-01-10"),
            ("4分钟前", "2025-01-10"),
            ("09:32发布", "2025-01-10"),
            ("48小时前", "2025-01-08"),
        ),
        *(("昨天更新", "2025-01-09"), ("大前天", "2025-01-07"), ("三天前", "2025-01-07"), ("一周前", "2025-01-03")),
        *(
            ("1个月前", "2024-12-10"),
            ("半年前", "2024-07-10"),
            ("Posted 3 days ago", "2025-01-07"),
            ("a week ago", "2025-01-03"),
        ),
        *(("更新于 12月19日", "2024-12-19"), ("01-10", "2025-01-10"), ("01-11", "2024-01-11"), ("02-29", "2024-02-29")),
        *(("12-19 10:30", "2024-12-19"), ("8-Nov", "2024-11-08"), ("11/08", "2024-11-08"), ("11.08", "2024-11-08")),
    ],
)
def test_relative_and_yearless_dates_count_back_from_the_crawl(typed, day):
    assert parse_date(typed, CRAWLED).isoformat() == day
    assert needs_crawl_date(typed)
    assert parse_date(typed, None) is None


@pytest.mark.parametrize(
    "typed",
    [
        "2019",
        "2019-07",
        "2019年7月",
        "201907",
        "1.71E+12",
        "2019-02-30",
        "1970-01-01",
        "0",
        "7",
        "3-5年",
        "30+ days ago",
        "一周内",
        "Jul 2019",
        "19/07/10",
        "13812345678",
    ],
)
def test_no_day_is_guessed(typed):
    assert parse_date(typed, CRAWLED) is None


def test_the_column_settles_the_order_of_day_and_month():
    assert parse_date("03/04/2024", None) is None
    assert parse_date("03/04/2024", None, day_first=True) == date(2024, 4, 3)
    assert parse_date("03/04/24 10:00", None, day_first=False) == date(2024, 3, 4)
    assert parse_date("04/04/2024", None) == date(2024, 4, 4)
    assert parse_date("2024/03/04", None, day_first=True) == date(2024, 3, 4)
    cells = ["25/03/2024", "03/25/2024 10:00", "03/04/2024", "2024/03/25", "19/07/10"]
    assert list(map(day_first_evidence, cells)) == [True, False, None, None, None]


def test_a_time_without_a_zone_is_in_china():
    assert parse_time("2024-10-09 21:45:38") == datetime(2024, 10, 9, 13, 45, 38, tzinfo=UTC)
    assert parse_time("10/19/2024 12:05 AM") == datetime(2024, 10, 18, 16, 5, tzinfo=UTC)


@given(st.datetimes(datetime(2002, 1, 1), datetime(2060, 1, 1), timezones=st.just(UTC)))
def test_machine_spellings_round_trip(moment):
    assert parse_time(moment.isoformat()) == parse_time(str(moment)) == moment
    assert parse_time(str(int(moment.timestamp()))) == moment.replace(microsecond=0)


@given(
    st.from_regex(r"20[0-7]\d-[01]\d-[0-3]\d", fullmatch=True, alphabet="0123456789-"),
    st.from_regex(r"([ T][0-2][0-9]:[0-6][0-9]:[0-6][0-9](\.[0-9]{1,7})?(Z|[+-][01][0-9]:[03]0)?)?", fullmatch=True),
)
def test_a_time_in_iso_form_reads_as_it_does_among_other_words(day, clock):
    assert parse_time(day + clock) == parse_time(f"发布于 {day}{clock}")
