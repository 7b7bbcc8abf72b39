"""Degrees."""


def parse_education(typed: str) -> str | None:
    return "bachelor" if "本科" in typed else None
