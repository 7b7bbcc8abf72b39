"""Openings."""


def parse_headcount(typed: str) -> int | None:
    return int(typed) if typed.isdecimal() and len(typed) < 6 else None
