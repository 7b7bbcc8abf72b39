"""Job boards: one name for each, and the habits that its values must be read by."""

import re
from functools import cache
from typing import NamedTuple

from skilltide_core.folding import fold
from skilltide_core.postings.fields.tables import listed, read_table


class Board(NamedTuple):
    name: str
    currency: str
    #: Whether pay such as `8-15万` is for a year.
    yearly_wan: bool


_HOST = re.compile(r"(?:[a-z]+://)?(?:[^/]*@)?(?:www\.)?([a-z0-9-]+(?:\.[a-z0-9-]+)+)\.?(?::\d+)?(?:[/?#].*)?")
_DECORATION = re.compile(r"(?:招聘网|人才网|招聘|网站|官网|平台|网|app|\.0)$")


@cache
def _boards() -> dict[str, Board]:
    boards = {}
    for row in read_table("boards"):
        board = Board(row["name"], row["currency"], row["bare_wan"] == "yearly")
        for spelling in (board.name, *listed(row["spellings"]), *listed(row["hosts"])):
            boards[_squeezed(spelling)] = board
    return boards


def _squeezed(typed: str) -> str:
    return re.sub(r"[\s_]", "", fold(typed))


def find_board(typed_or_host: str) -> Board | None:
    """The board of `data/boards.csv` that a name, host or URL stands for."""
    name = _squeezed(typed_or_host)
    spellings = [name, _DECORATION.sub("", name), *re.split(r"[()]", name)[:2]]
    if host := _HOST.fullmatch(name):
        labels = host[1].split(".")
        spellings += [".".join(labels[-count:]) for count in (2, 3, 4)]
    return next(filter(None, map(_boards().get, spellings)), None)


def board_name(typed_or_host: str) -> str:
    """`BOSS直聘` and `www.zhipin.com` are `boss`. An unknown board keeps its folded name, or its host without `www`."""
    if board := find_board(typed_or_host):
        return board.name
    name = " ".join(fold(typed_or_host).split())
    host = _HOST.fullmatch(name)
    return host[1] if host else name
