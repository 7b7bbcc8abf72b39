"""Job types."""


def parse_job_type(typed: str) -> str | None:
    return {"全职": "full_time", "兼职": "part_time", "实习": "internship"}.get(typed)
