"""Stock codes."""


def parse_stock_code(typed: str) -> str | None:
    return typed.zfill(6) if typed.isdecimal() else None
