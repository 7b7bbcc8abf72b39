"""The keys under which reposts are looked for."""

from collections.abc import Mapping

import pyarrow as pa
import xxhash

from skilltide_core.postings.reposts.likeness import summarise
from skilltide_core.postings.reposts.titles import bare_title

KEYS = ("advertisement_key", "copy_key", "sketch")


def with_keys(postings: pa.RecordBatch, employer_aliases: Mapping[str, str]) -> pa.RecordBatch:
    """Apply the aliases to `company_key`, and append `KEYS`. All are null without a text, which matches nothing."""
    employers = [employer_aliases.get(key, key) for key in postings["company_key"].to_pylist()]
    cities, titles = postings["city"].to_pylist(), postings["title"].to_pylist()
    hashes, sketches = summarise(postings["description"].fill_null("").to_pylist())
    advertisements = [
        None if exact is None or employer is None else _key(employer, city, bare_title(title or "", city))
        for exact, employer, city, title in zip(hashes, employers, cities, titles, strict=True)
    ]
    copies = [None if exact is None else _key(city, exact) for exact, city in zip(hashes, cities, strict=True)]
    index = postings.schema.get_field_index("company_key")
    postings = postings.set_column(index, "company_key", pa.array(employers, pa.string()))
    keys = (pa.array(advertisements, pa.int64()), pa.array(copies, pa.int64()), pa.array(sketches, pa.binary()))
    return pa.record_batch([*postings.columns, *keys], names=[*postings.schema.names, *KEYS])


def _key(*parts: object) -> int:
    return xxhash.xxh3_64_intdigest("\0".join(map(str, parts)).encode()) - (1 << 63)
