"""The error that users are meant to see."""


class SkilltideError(Exception):
    """Something the user can put right. The first line gives the cause; any further lines, the remedy."""

    def __str__(self) -> str:
        return "\n  ".join(map(str, self.args))
