import quopri
import sys
import tempfile

import pytest

from skilltide.matching import documents
from skilltide.matching.documents import document_text
from skilltide_core.errors import SkilltideError
from tests.skilltide.matching.samples import CAREER, docx, facts, paragraph, pdf, table

TEXT = f"籍贯：长沙\n期望城市：深圳\n{CAREER}"
NESTED = docx(table([table(["籍贯", "期望城市"], ["长沙", "深圳"]) + "".join(map(paragraph, CAREER.splitlines()))]))
PAGE = (
    "<html><head><style>p {color: red}</style></head><table><tr><td><p>籍贯</p></td>\n<td><p>期望城市</p></td></tr>"
    f"<tr><td><p>长沙</p></td><td><p>深圳</p></td></tr></table>{'<br>'.join(CAREER.splitlines())}</html>"
)
ARCHIVE = (
    b'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="x"\n\n--x\nContent-Type: text/html\n'
    b"Content-Transfer-Encoding: quoted-printable\n\n%s\n--x--\n" % quopri.encodestring(PAGE.encode("gbk"))
)
BINARY_DOC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
SAVED = {
    "bom.txt": TEXT.encode("utf-8-sig"),
    "gbk.txt": TEXT.replace("\n", "\r\n").encode("gbk"),
    "utf16.txt": TEXT.encode("utf-16"),
    "page.html": PAGE.encode(),
    "page.doc": PAGE.encode("gbk"),
    "archive.doc": ARCHIVE,
    "nested.docx": NESTED,
    "text.pdf": pdf(TEXT),
}
REFUSED = {
    "scan.pdf": (pdf(""), "scan"),
    "cut.pdf": (pdf(TEXT)[:60], "damaged"),
    "other.pdf": (TEXT.encode(), "damaged"),
    "cut.docx": (NESTED[:-40], "damaged"),
    "broken.docx": (docx("<w:p>某电商公司"), "damaged"),
    "scan.docx": (docx("<w:p/>", "word/media/image1.png"), "scan"),
    "bomb.docx": (docx(" " * (documents.MOST_BYTES + 1)), "larger"),
    "locked.docx": (BINARY_DOC + "EncryptedPackage".encode("utf-16-le"), "password"),
    "photo.jpg": (b"\xff\xd8\xff\xe0", "photograph"),
    "noise.txt": (bytes(range(256)) * 4, "damaged"),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_format_reads_as_the_plain_text_does(reader, name):
    resume = reader.resume(document_text(SAVED[name], name))
    assert facts(resume) == facts(reader.resume(TEXT))
    assert resume.wanted_cities == ("深圳",)


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_read_gets_its_cause(name):
    content, cause = REFUSED[name]
    with pytest.raises(SkilltideError) as refusal:
        document_text(content, name)
    assert cause in str(refusal.value).removeprefix(name)
    assert "某电商" not in str(refusal.value)


@pytest.fixture
def office(tmp_path, monkeypatch):
    """Puts a stand-in for LibreOffice on the PATH, and checks afterwards that no temporary file is left."""
    temporary, program = tmp_path / "temporary", tmp_path / "soffice"
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(script):
        program.write_text(f"#!{sys.executable} -S\nimport os, sys, time\n{script}\n")
        program.chmod(0o700)

    yield install
    assert not any(temporary.iterdir())


def test_a_binary_doc_is_refused_without_libreoffice(office):
    with pytest.raises(SkilltideError, match="Install LibreOffice"):
        document_text(BINARY_DOC, "old.doc")


def test_a_binary_doc_is_converted(office):
    office(f"open(os.environ['TMPDIR'] + '/scrap', 'w'); open(sys.argv[-2] + '/resume.docx', 'wb').write({NESTED!r})")
    assert document_text(BINARY_DOC, "old.doc") == document_text(NESTED, "new.docx")


@pytest.mark.parametrize(("script", "seconds", "cause"), [("pass", 60, "damaged"), ("time.sleep(60)", 0, "too long")])
def test_a_failed_conversion_is_explained(office, monkeypatch, script, seconds, cause):
    office(script)
    monkeypatch.setattr(documents, "CONVERSION_SECONDS", seconds)
    with pytest.raises(SkilltideError, match=cause):
        document_text(BINARY_DOC, "old.doc")
