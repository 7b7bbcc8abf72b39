import pytest

from skilltide_core.postings.fields.boards import board_name


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("boss", ["BOSS", "BOSS直聘", "Boss 直聘", "www.zhipin.com", "https://m.zhipin.com/job_detail/1.html"]),
        ("51job", ["51JOB", "前程无忧", "前程无忧(51job)", "jobs.51job.com"]),
        ("zhaopin", ["ZHILIAN", "智联招聘网", "jobs.zhaopin.com"]),
        ("lagou", ["拉勾网", "拉钩招聘"]),
        ("104", ["104人力銀行", "www.104.com.tw", "104.0"]),
        ("greenhouse", ["boards.greenhouse.io"]),
        ("jobs.example.com", ["WWW.Jobs.Example.com", "https://user:secret@jobs.example.com:8080/a"]),
        ("海岛人才网", [" 海島人才網 "]),
    ],
)
def test_a_board_has_one_name(name, spellings):
    assert set(map(board_name, [name, *spellings])) == {name}
