"""The text of a résumé file, whose kind is told by its bytes. No message quotes it, and no copy outlives the call."""

import io
import logging
import os
import re
import shutil
import signal
import subprocess
import tempfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.fields.markup import plain_text
from skilltide_core.postings.limits import MEGABYTE

log = logging.getLogger("skilltide")

MOST_BYTES, MOST_PAGES, CONVERSION_SECONDS = 20 * MEGABYTE, 50, 60
_LEAST_ON_A_PAGE = 30  # Letters. A scanner's app stamps a few on each picture.
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*", b"RIFF")
_OFFICE_97 = b"\xd0\xcf\x11\xe0"
_BINARY_SUFFIXES = (".pdf", ".docx")
_HTML = re.compile(r"<(?:!doctype html|html|body|table|div|p|br|h1|meta)[\s/>]", re.I)
_CELL_END, _ROW_END = "\ue000", "\ue001"
_OCR = "Give a copy whose text can be selected, or run OCR on it first."


def document_text(content: bytes, name: str, encoding: str | None = None) -> str:
    """Cells of a table's row are separated by tabs."""
    if len(content) > MOST_BYTES:
        raise _too_large(name)
    if content.startswith(_PICTURES):
        raise SkilltideError(f"{name} is a scan or photograph, with no text to read.", _OCR)
    if b"%PDF-" in content[:1024]:
        return _pdf(content, name)
    if content.startswith(b"PK\x03\x04"):
        return _docx(content, name)
    if content.startswith(_OFFICE_97) and "EncryptedPackage".encode("utf-16-le") in content:
        raise _locked(name)
    if content.startswith((_OFFICE_97, b"{\\rtf")):
        return _docx(_converted(content, name), name)
    if b"<w:wordDocument" in content[:2048]:
        return _word_xml(content, name)
    if re.search(rb"(?im)^content-type: *multipart/related", content[:2048]):
        return _web_archive(content, name, encoding)
    text = _decoded(content, name, encoding)
    if _HTML.search(text):
        return _html(text)
    if content and name.lower().endswith(_BINARY_SUFFIXES):
        raise _damaged(name)
    return text


def _damaged(name: str) -> SkilltideError:
    return SkilltideError(f"{name} is damaged or cut short.", "Save or download it again.")


def _locked(name: str) -> SkilltideError:
    return SkilltideError(f"{name} is protected by a password.", "Save a copy without one.")


def _too_large(name: str) -> SkilltideError:
    return SkilltideError(f"{name} is larger than a résumé may be: {MOST_BYTES // MEGABYTE} MB or {MOST_PAGES} pages.")


def _decoded(content: bytes, name: str, encoding: str | None) -> str:
    from skilltide_core.postings.files.sources import Source
    from skilltide_core.postings.files.text_files import detect_encoding

    try:
        text = content.decode(encoding or detect_encoding(Source(name, Path(name)), content))
    except (SkilltideError, UnicodeError):
        text = "\0"
    if "\0" in text:
        raise SkilltideError(
            f"{name} is damaged, or is not text, HTML, Word or PDF.",
            "Save it again. If it is text, name its encoding with --encoding.",
        )
    return text


def _html(page: str) -> str:
    page = " ".join(page.split()) if "<pre" not in page.lower() else page
    page = re.sub("(?i)</t[dh]>", _CELL_END, re.sub("(?i)</tr>", _ROW_END, page))
    return re.sub(rf"\s?{_CELL_END}\s?", "\t", plain_text(page)).replace(f"\t{_ROW_END}", "\n").replace(_ROW_END, "\n")


def _web_archive(content: bytes, name: str, encoding: str | None) -> str:
    from email import message_from_bytes

    for part in message_from_bytes(content).walk():
        if part.get_content_type() == "text/html" and isinstance(page := part.get_payload(decode=True), bytes):
            return _html(_decoded(page, name, encoding))
    raise _damaged(name)


def _pdf(content: bytes, name: str) -> str:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            if len(document) > MOST_PAGES:
                raise _too_large(name)
            pages = [page.get_textpage().get_text_bounded() for page in document]
            scanned = [
                len(re.findall(r"\w", text)) < _LEAST_ON_A_PAGE
                and any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
                for page, text in zip(document, pages, strict=True)
            ]
    except pypdfium2.PdfiumError as error:
        raise (_locked if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD else _damaged)(name) from None
    if not any(text.strip() for text, scan in zip(pages, scanned, strict=True) if not scan):
        raise SkilltideError(f"{name} has no text to read: it is a scan, or its pages are pictures.", _OCR)
    if any(scanned):
        log.warning("%s has %d scanned pages, which are not read.", name, sum(scanned))
    return "\n".join(pages)


def _docx(content: bytes, name: str) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = archive.namelist()
            if not (main := next((path for path in members if re.fullmatch(r"word/document\d*\.xml", path)), None)):
                raise SkilltideError(f"{name} is an archive, but not a Word document.", "Unpack it, or save as docx.")
            if archive.getinfo(main).file_size > MOST_BYTES:
                raise _too_large(name)
            text = _word_xml(archive.read(main), name)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        raise _damaged(name) from None
    if not text.strip() and any("media/" in path for path in members):
        raise SkilltideError(f"{name} holds only a scan or other pictures, with no text to read.", _OCR)
    return text


def _word_xml(content: bytes, name: str) -> str:
    try:
        return _word_text(ElementTree.fromstring(content))
    except (ElementTree.ParseError, RecursionError):
        raise _damaged(name) from None


def _word_text(element: ElementTree.Element) -> str:
    tag = element.tag.rpartition("}")[2]
    # A text box is saved twice, once for older readers. A paragraph's properties list its tab stops.
    if tag in ("Fallback", "pPr", "moveFrom"):
        return ""
    inner = "".join(map(_word_text, element))
    match tag:
        case "t":
            return element.text or ""
        case "tab":
            return "\t"
        case "noBreakHyphen":
            return "-"
        case "p" | "br" | "cr":
            return f"{inner}\n"
        case "tc":
            return inner.strip("\n") + "\t"
        case "tr":
            return inner.removesuffix("\t") + "\n"
        case "txbxContent":
            return f"\n{inner}"
    return inner


def _converted(content: bytes, name: str) -> bytes:
    """A binary Word file as docx. LibreOffice keeps its profile and its own temporary files in the same folder."""
    if not (program := shutil.which("soffice") or shutil.which("libreoffice")):
        raise SkilltideError(
            f"{name} is a binary Word or RTF file, which only LibreOffice can convert.",
            "Install LibreOffice, so that soffice is on the PATH, or save the file as docx.",
        )
    with tempfile.TemporaryDirectory() as temporary:
        original = Path(temporary, "resume.doc")
        original.write_bytes(content)
        profile = f"-env:UserInstallation={Path(temporary, 'profile').as_uri()}"
        command = [program, profile, "--headless", "--convert-to", "docx", "--outdir", temporary, str(original)]
        quiet, environment = subprocess.DEVNULL, os.environ | {"TMPDIR": temporary}
        office = subprocess.Popen(command, stdout=quiet, stderr=quiet, env=environment, start_new_session=True)
        try:
            office.wait(CONVERSION_SECONDS)
        except subprocess.TimeoutExpired:
            raise SkilltideError(f"LibreOffice took too long over {name}.", "Save the file as docx.") from None
        finally:
            if office.poll() is None:
                os.killpg(office.pid, signal.SIGKILL)
                office.wait()
        if not (converted := original.with_suffix(".docx")).exists():
            raise SkilltideError(f"LibreOffice could not convert {name}: it is damaged, or has a password.")
        return converted.read_bytes()
