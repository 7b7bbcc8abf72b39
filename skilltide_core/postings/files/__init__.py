"""Postings from files: CSV, Excel, Stata, Parquet and JSON, plain or packed."""

from skilltide_core.postings.files.inputs import open_files
from skilltide_core.postings.files.options import read_options
from skilltide_core.postings.files.texts import read_texts

__all__ = ["open_files", "read_options", "read_texts"]
