"""Postings in MongoDB: the store that the crawler writes, and the reader that a run takes them with."""

import warnings

with warnings.catch_warnings():
    # Importing pymongo prints a deprecation notice from cryptography, which no user can act on.
    warnings.filterwarnings("ignore", module="pymongo.ocsp_support")
    from skilltide_core.postings.mongo.connection import is_mongo_uri
from skilltide_core.postings.mongo.reader import Collection, open_collection

__all__ = ["Collection", "is_mongo_uri", "open_collection"]
