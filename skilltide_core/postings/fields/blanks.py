"""Cells that state no value."""


def is_blank(typed: str) -> bool:
    return typed.strip().lower() in {"", "null", "nan", "none", "n/a", "-", "暂无", "\\n"}


def states_nothing(field: str, typed: str) -> bool:
    return is_blank(typed) or typed in {"面议", "异地招聘", "全国", "若干"}
