"""Employers."""

from pathlib import Path

from skilltide_core.folding import fold


def employer_key(typed: str) -> str | None:
    return fold(typed).strip().removesuffix("有限公司") or None


def load_employer_aliases(path: Path) -> dict[str, str]:
    raise NotImplementedError
