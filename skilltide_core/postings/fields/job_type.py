"""Whether a job is full-time, part-time or an internship."""

import re

from skilltide_core.postings.fields.cells import folded

_INTERNSHIP = re.compile(r"(?<!可)(?<!非)(?<!接受)[实见]习(?!期|经[验历]|僧)|(?<![a-z])intern(?:ship)?s?(?![a-z])")
_FULL_TIME = re.compile(
    r"(?<!非)全职|正职|专职|正式(?:员?工|编制|$)|^全日制$|全/兼职|(?<![a-z])(?:full[ _-]?time|permanent)"
)
_PART_TIME = re.compile(
    r"(?<![可非])兼职|兼差|小时工|钟点工|工读|[暑寒]假工|非全日制用工|^非全[职日]制?$|part[ _-]?time"
)


def parse_job_type(typed: str) -> str | None:
    """`full_time`, `part_time` or `internship`, from a cell that may hold other things too."""
    cell = folded(typed)
    full_time, part_time = _FULL_TIME.search(cell), _PART_TIME.search(cell)
    if _INTERNSHIP.search(cell):
        # 全职实习 is an internship; 全职/实习 offers a choice.
        choice = re.search(r"[全兼]职 ?[/、,或] ?实习|实习生? ?[/、,或] ?[全兼]职", cell)
        return None if choice else "internship"
    if full_time and part_time:
        return None
    return "full_time" if full_time else "part_time" if part_time else None
