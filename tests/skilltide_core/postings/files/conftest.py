import csv
import io

import pytest

from skilltide_core.postings.files import open_files, read_options

HEADER = [
    *(
        "企业名称",
        "招聘岗位",
        "工作城市",
        "工作区域",
        "最低月薪",
        "最高月薪",
        "职位描述",
        "学历要求",
        "要求经验",
        "招聘人数",
    ),
    *(
        "招聘类别",
        "初级分类",
        "来源平台",
        "公司地点",
        "工作地点",
        "招聘发布日期",
        "招聘结束日期",
        "招聘发布年份",
        "招聘结束年份",
    ),
    *("来源", "关联股票代码"),
]
JOBS = [
    (
        "星河科技有限公司",
        "数据分析师",
        "北京",
        "8000",
        "12000",
        '岗位职责：\n1、熟悉Python、SQL, 会"讲故事"。',
        "2024-03-04",
    ),
    ("远山物流有限公司", "会计", "成都", "9000", "6000", "负责总账，熟悉用友。来源：www.macrodatas.cn", "2024-03-25"),
    ("青禾文具有限公司", "设计师", "杭州", "0", "0", "会用马克笔手绘。马 克 数 据 网", "2024-11-02"),
]


@pytest.fixture(scope="session")
def dump():
    """The header and three rows of the dump that researchers buy."""
    rows = [
        [
            *(
                company,
                title,
                city,
                "高新区",
                low,
                high,
                text,
                "本科",
                "3-5年",
                "若干",
                "全职",
                "技术",
                "智联招聘",
                "上海",
                "",
            ),
            *(day, "2024-12-31", "2024", "2024", "马克数据网", "000063"),
        ]
        for company, title, city, low, high, text, day in JOBS
    ]
    return [HEADER, *rows]


@pytest.fixture(scope="session")
def as_csv():
    def write(rows, encoding="utf-8", **dialect):
        text = io.StringIO(newline="")
        csv.writer(text, **dialect).writerows(rows)
        return text.getvalue().encode(encoding)

    return write


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Every row of a file, or of these bytes saved as one, read in pieces of `size` bytes."""
    folder = tmp_path_factory.mktemp("files")

    def rows(content, size=2**24, **flags):
        path = content
        if isinstance(content, str | bytes):
            path = folder / "jobs"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        pieces = [piece for file in open_files([path], read_options(**flags)) for piece in file.pieces(size)]
        return [row for piece in pieces for batch in piece.read() for row in batch.to_pylist()]

    return rows


@pytest.fixture(scope="session")
def postings(read):
    """What must not depend on how a file was saved."""

    def without_places(content, **flags):
        return [{**row, "file": None, "row": None, "extra": None} for row in read(content, **flags)]

    return without_places
