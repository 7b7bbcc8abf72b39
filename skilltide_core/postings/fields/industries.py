"""Industries."""

from typing import NamedTuple


class Industry(NamedTuple):
    section: str
    division: str | None


def parse_industry(typed: str) -> Industry | None:
    return Industry("信息传输、软件和信息技术服务业", None) if "互联网" in typed else None
