import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.labels import Labelled, read_labels
from ner.labels.conll import read_conll
from ner.labels.files import read_numbered_texts
from ner.labels.records import LAYOUTS, from_record
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.files import read_options

TEXT = "王芳在华东医院任主任"
SPANS = [(0, 2, "NAME"), (3, 7, "ORG"), (8, 10, "TITLE")]
VALUES = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [kind]} for a, b, kind in SPANS]
RESULT = [{"from_name": "label", "to_name": "text", "type": "labels", "value": value} for value in VALUES]
BIO = "B-NAME I-NAME O B-ORG I-ORG I-ORG I-ORG O B-TITLE I-TITLE"


def conll(tags, between=" "):
    return "".join(f"{token}{between}{tag}\n" for token, tag in zip(TEXT, tags.split(), strict=True))


def dumps(value, **options):
    return json.dumps(value, ensure_ascii=False, **options)


FILES = {
    "ours": dumps({"description": TEXT, "spans": SPANS[::-1]}),
    "BIO": conll(BIO) + "\n\n",
    "IOB1": conll(BIO.replace("B-", "I-"), "\t"),
    "BMES": conll("B-NAME E-NAME O B-ORG M-ORG M-ORG E-ORG O B-TITLE E-TITLE"),
    "BILOU": conll("B_NAME L_NAME O B_ORG I_ORG I_ORG L_ORG O B_TITLE L_TITLE"),
    "CoNLL 2003": "-DOCSTART- -X- O\n\n# id = 1\n" + conll(BIO, " -X- _ "),
    "words": "王芳 B-NAME\n在 O\n华东 B-ORG\n医院 I-ORG\n任 O\n主任 B-TITLE",
    "doccano": dumps({"id": 1, "text": TEXT, "label": SPANS, "Comments": []}),
    "doccano 1.3": dumps({"id": 1, "data": TEXT, "label": SPANS}),
    "doccano with relations": dumps(
        {"text": TEXT, "entities": [{"label": k, "start_offset": a, "end_offset": b} for a, b, k in SPANS]}
    ),
    "doccano with classes": dumps({"text": TEXT, "label": ["bio"], "entities": SPANS}),
    "Label Studio": dumps(
        [
            {"data": {"text": "尚未标注"}, "annotations": [], "predictions": [{"result": RESULT}]},
            {"data": {"text": "已跳过"}, "annotations": [{"was_cancelled": True, "result": []}]},
            {
                "data": {"title": "简介", "text": TEXT},
                "annotations": [
                    {"updated_at": "2026-02-01", "result": [*RESULT, {"type": "relation", "labels": ["at"]}]},
                    {"updated_at": "2026-01-01", "result": RESULT[:1]},
                ],
            },
        ],
        indent=2,
    ),
    "Label Studio, minimal": dumps([{"text": TEXT, "ner": VALUES, "annotation_id": 3}]),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_every_format_gives_the_same_labels(tmp_path, name, encoding, newline):
    (tmp_path / "labels").write_text(FILES[name], encoding=encoding, newline=newline)
    assert read_labels(tmp_path / "labels") == [Labelled(TEXT, SPANS)]


def test_gbk_is_read(tmp_path):
    (tmp_path / "labels").write_text(FILES["BIO"] * 20, encoding="gbk")
    assert read_labels(tmp_path / "labels") == [Labelled(TEXT, SPANS)] * 20


def test_a_zip_is_read_unless_it_holds_several_peoples_labels(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("all.jsonl", FILES["doccano"])
    assert read_labels(tmp_path / "export.zip") == [Labelled(TEXT, SPANS)]
    with zipfile.ZipFile(tmp_path / "export.zip", "a") as archive:
        archive.writestr("second.jsonl", FILES["doccano"])
    with pytest.raises(SkilltideError, match="several files"):
        read_labels(tmp_path / "export.zip")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("not json", "line 2"),
        ('{"text": "abc"}', "needs a description"),
        ('{"description": "abc", "spans": [[1, 4, "x"]]}', "within the text's 3 characters"),
        ('{"description": "abc", "spans": [[1, 3, "x"], [0, 2, "x"]]}', "overlap"),
        ('{"text": "abc", "label": ["positive"]}', "positive is not a"),
        ('{"text": "abc", "label": [{"start": 0, "end": 1, "text": "b", "labels": ["x"]}]}', "'b' is placed at 0"),
    ],
)
def test_a_bad_label_is_named_with_its_line(tmp_path, line, message):
    path = tmp_path / "labels.jsonl"
    path.write_text('{"description": "abc", "spans": [[0, 1, "x"]]}\n' + line, encoding="utf-8-sig")
    with pytest.raises(SkilltideError, match=message):
        read_labels(path)


def test_a_bad_conll_line_is_named(tmp_path):
    (tmp_path / "labels").write_text("王 B-NAME\n芳\n")
    with pytest.raises(SkilltideError, match="line 2"):
        read_labels(tmp_path / "labels")


def test_conll_keeps_spaces_and_restores_them_between_latin_words():
    assert read_conll(["C B-T", "# E-T", "  O", "R S-T"]) == [Labelled("C# R", [(0, 2, "T"), (3, 4, "T")])]
    assert read_conll(["会 O", "Spring B-T", "Boot I-T", "Go B-T"]) == [
        Labelled("会Spring Boot Go", [(1, 12, "T"), (13, 15, "T")])
    ]


def test_offsets_in_utf_16_and_spans_with_spaces_are_mended():
    span = {"start": 3, "end": 8, "text": "Java ", "labels": ["tool"]}
    assert from_record({"text": "😀会Java 者", "label": [span, span]}).spans == [(2, 6, "tool")]


@st.composite
def labelled_texts(draw):
    pieces = draw(st.lists(st.tuples(st.text("甲乙a#😀", min_size=1, max_size=3), st.sampled_from("OXY")), min_size=1))
    text, spans = "", []
    for piece, kind in pieces:
        spans += [(len(text), len(text + piece), kind)] * (kind != "O")
        text += piece
    return Labelled(text, spans)


@given(labelled_texts(), st.sampled_from(["BIIB", "BMES", "BILU"]))
def test_spans_survive_every_tag_scheme(labelled, scheme):
    tags = ["O"] * len(labelled.text)
    for a, b, kind in labelled.spans:
        letters = scheme[3] if b - a == 1 else scheme[0] + scheme[1] * (b - a - 2) + scheme[2]
        tags[a:b] = [f"{letter}-{kind}" for letter in letters]
    assert read_conll(map(" ".join, zip(labelled.text, tags, strict=True))) == [labelled]


@given(labelled_texts(), st.sampled_from(list(LAYOUTS)))
def test_what_is_exported_for_a_tool_is_read_back(labelled, tool):
    record = json.loads(json.dumps(LAYOUTS[tool](labelled, "7")))
    if tool == "label-studio":
        record["annotations"] = record.pop("predictions")
    assert from_record(record) == labelled


@given(
    st.recursive(
        st.none() | st.integers(-1, 3) | st.just("ab"),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(
                st.sampled_from(
                    ["data", "text", "label", "labels", "annotations", "annotation_id", "result", "value", "to_name"]
                ),
                inner,
            )
        ),
    )
)
def test_any_json_is_read_or_refused(record):
    try:
        assert isinstance(from_record(record), Labelled | None)
    except ValueError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", f"{TEXT}\n"), ("a.bmes", FILES["BMES"]), ("a.jsonl", FILES["doccano"]), ("a.csv", f"职位描述\n{TEXT}")],
)
def test_unlabelled_texts_are_read_from_any_kind_of_file(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert [text for _, texts in read_numbered_texts(tmp_path / name, read_options()) for text in texts if text] == [
        TEXT
    ]
