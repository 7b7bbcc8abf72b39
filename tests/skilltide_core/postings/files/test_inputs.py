import subprocess
import sys
from datetime import date

import pytest

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.files import open_files, read_options, read_texts


def test_a_folder_gives_its_data_files_in_order(tmp_path):
    names = ["b.CSV", "a/part-0000", "README.txt", "notes.md", "_SUCCESS", "~$b.xlsx", ".b.csv", ".git/c.json"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("description\na\n")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    files = open_files([tmp_path, tmp_path / "b.CSV"], read_options())
    assert [file.name for file in files] == [str(tmp_path / "a/part-0000"), str(tmp_path / "b.CSV")]
    assert files[0].identity() == files[1].identity()


@pytest.mark.parametrize(("name", "cause"), [("gone.csv", "does not exist"), (".", "no data files")])
def test_nothing_to_read(tmp_path, name, cause):
    with pytest.raises(SkilltideError, match=cause):
        open_files([tmp_path / name], read_options())


def test_map_applies_to_the_files_that_have_the_column(tmp_path, read):
    (tmp_path / "a.csv").write_text("title,备注\na,做账\n", encoding="utf-8")
    (tmp_path / "b.csv").write_text("title,description\nb,开车\n", encoding="utf-8")
    assert [row["description"] for row in read(tmp_path, map=["description=备注"])] == ["做账", "开车"]


def test_options():
    options = read_options("2025/1/10", ["Description = a=b"], " 猎聘 ", "GBK")
    assert (options.crawled_on, options.columns) == (date(2025, 1, 10), {"description": "a=b"})
    assert (options.source, options.encoding) == ("猎聘", "gb18030")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"crawled_on": "01/02/2025"}, "YYYY-MM-DD"),
        ({"crawled_on": "2025-02-30"}, "not a date"),
        ({"map": ["description"]}, "FIELD=COLUMN"),
        ({"map": ["colour=a"]}, "no field called colour"),
        ({"map": ["city=a", "city=b"]}, "two columns"),
        ({"encoding": "zip"}, "not known"),
        ({"source": "data/a.csv"}, "not a path"),
    ],
)
def test_bad_options(flags, cause):
    with pytest.raises(SkilltideError, match=cause):
        read_options(**flags)


def test_texts_are_given_as_typed_with_one_entry_for_each_row(tmp_path):
    lines = ['{"id": 7, "job_id": "x", "description": " <b>SQL</b>\\r\\n13812345678", "skills": ["SQL"]}', "{broken"]
    lines += ["", '{"id": "007", "description": null}', '{"text": "无"}']
    (tmp_path / "a.jsonl").write_text("\n".join(lines), encoding="utf-8")
    assert list(read_texts(tmp_path / "a.jsonl", read_options())) == [
        ([7, "2", "007", "4"], [" <b>SQL</b>\r\n13812345678", "", "", "无"])
    ]


def test_texts_load_neither_pandas_nor_the_field_tables(tmp_path):
    (tmp_path / "a.csv").write_text("编号,岗位职责,任职要求\n1,做账,细心\n", encoding="utf-8")
    program = (
        "import sys; from skilltide_core.postings.files import *;"
        "assert list(read_texts(sys.argv[1], read_options())) == [(['1'], ['做账\\n细心'])];"
        "assert not {'pandas', 'skilltide_core.postings.fields.tables'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "a.csv"], check=True)
