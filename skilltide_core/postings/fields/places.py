"""Places."""

from typing import NamedTuple


class Place(NamedTuple):
    city: str | None
    cities: tuple[str, ...]
    province: str | None


def parse_place(typed: str) -> Place | None:
    return Place(typed[:2], (typed[:2],), None) if typed[:2] in {"北京", "上海", "深圳", "广州", "杭州"} else None
