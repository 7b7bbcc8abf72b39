"""Plain text from what crawlers store: HTML, entities, escapes, list reprs and stray invisible characters."""

import html
import re
from html.entities import html5
from unicodedata import normalize

_INVISIBLE = "\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f"
_INVISIBLE += "\ufeff\ufff9-\ufffc"
# Word's bullets, which are private characters of its Symbol and Wingdings fonts.
_BULLETS = "\uf020-\uf0ff"

_HINT = re.compile(f"[{_INVISIBLE}{_BULLETS}\ud800-\udfff<&\\\\_\\[]")
_HIDDEN = re.compile(f"[{_INVISIBLE}\ud800-\udfff]+")
_BULLET = re.compile(f"[{_BULLETS}]")

_STRING = r"""u?(?:'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)")"""
_ITEM = re.compile(_STRING, re.S)
_LIST = re.compile(rf"\[\s*+(?:{_STRING}\s*+,?\s*+)*\]", re.S)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\x[0-9a-fA-F]{2}|\\U000[0-9a-fA-F]{5}|\\[rnt\\'\"]")
# Outside a list a backslash is usually a slash, as in `vue\react\node`.
_STRAY_ESCAPE = re.compile(r"\\r\\n|(?:\\[rnt]){1,20}(?![a-zA-Z])|\\xa0|\\u(?:3000|00a0|200b)")
_EXCEL_ESCAPE = re.compile(r"_x00([01][0-9a-fA-F])_")
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31})[;；]|&nbsp")

_BREAKS = frozenset({"br", "hr", "p", "div", "li", "ul", "ol", "tr", "dd", "dt", "dl", *(f"h{n}" for n in range(1, 7))})
_BLOCKS = _BREAKS | {"table", "section", "article", "blockquote", "pre", "header", "footer", "center", "title"}
_CELLS = frozenset({"td", "th"})
_INLINE = frozenset({"a", "b", "i", "u", "em", "strong", "span", "font", "wbr", "html", "body", "tbody", "o:p"})
_UNSEEN = re.compile(r"<!--(?:(?!<!--).)*?-->|<(script|style)\b(?:(?!<\1).)*?</\1 ?>|<[!?][a-z\[][^<>]*>", re.I | re.S)
_CLOSING = re.compile(r"</([a-zA-Z][a-zA-Z0-9:-]*+) ?>")
# Attributes must hold a `=`, so that `a<b and c>d` is no tag. A cell cut off inside a tag ends it.
_TAG = re.compile(r"</?([a-zA-Z][a-zA-Z0-9:-]*+)(?:(\s(?:[a-zA-Z-]++\s)?[a-zA-Z:_-]++ ?=[^<>]*+)(>|\Z)|\s?/?\s?>)")

# Each pass undoes one layer of escaping. Real texts have three at most.
_PASSES = 8


def tidy_spaces(text: str) -> str:
    """Lines joined by single line feeds, none of them empty, with single ordinary spaces and composed accents."""
    text = normalize("NFC", text)
    if " " not in text and text.isprintable():  # No other kind of space is printable.
        return text
    return "\n".join(filter(None, [" ".join(line.split()) for line in text.splitlines()]))


def plain_text(typed: str) -> str:
    """What a reader would see. `List<String>`, `a<b` and `R&D` are text, not markup."""
    text = tidy_spaces(typed)
    for _ in range(_PASSES):
        if not _HINT.search(text) or (peeled := _peel(text)) == text:
            break
        text = tidy_spaces(peeled)
    return text


def _peel(text: str) -> str:
    text = _BULLET.sub(" ", _HIDDEN.sub("", text))
    if _LIST.fullmatch(text):
        return "\n".join(_ESCAPE.sub(_unescape, single or double) for single, double in _ITEM.findall(text))
    if "<" in text:
        text = _without_tags(text)
    if "\\" in text:
        text = _STRAY_ESCAPE.sub(_unescape, text)
    text = _EXCEL_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return _ENTITY.sub(_entity, text)


def _unescape(found: re.Match[str]) -> str:
    characters = found[0].encode().decode("unicode_escape")
    # JSON writes an emoji as two escapes.
    return characters.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _entity(found: re.Match[str]) -> str:
    name = found[1] or "nbsp"
    if name.startswith("#"):
        return html.unescape(f"&{name};")
    if name.lower() == "nbsp":
        return " "
    return html5.get(f"{name};", "&" + found[0][-len(name) - 1 :])


def _without_tags(text: str) -> str:
    text = _UNSEEN.sub("", text)
    closed = {name.lower() for name in _CLOSING.findall(text)}

    def replacement(tag: re.Match[str]) -> str:
        name, attributes = tag[1].lower(), tag[2]
        before = text[tag.start() - 1 : tag.start()]
        type_parameter = before.isascii() and before.isalnum() and not attributes
        cut_off = attributes and not tag[3]
        if cut_off and not re.match(r"[^=]*= ?['\"]", attributes):
            return tag[0]
        if name in _BREAKS and not (type_parameter and tag[1] == "P" and name not in closed):
            return "\n"
        if name in closed or attributes or tag[0].endswith("/>") or (name in _INLINE | _CELLS and not type_parameter):
            return "\n" if name in _BLOCKS else " " if name in _CELLS else ""
        return tag[0]

    return _TAG.sub(replacement, text)
