"""Job boards."""


def board_name(typed_or_host: str) -> str:
    return typed_or_host.strip().lower().removeprefix("www.")
