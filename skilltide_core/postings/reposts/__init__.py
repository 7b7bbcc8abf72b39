"""Telling when two postings are one advertisement."""

from pathlib import Path

import xxhash

#: Raise this with any change to keys, sketches or the choice of originals, so that warehouses are deduplicated anew.
_VERSION = 1


def rules_id() -> str:
    return f"{_VERSION}-{xxhash.xxh3_64_hexdigest((Path(__file__).parent / 'data' / 'perks.txt').read_bytes())}"
