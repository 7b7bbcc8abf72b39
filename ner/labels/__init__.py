"""Labelled texts: the files that hold them, and the checks that they pass before training."""

from ner.labels.files import read_labels
from ner.labels.spans import Labelled, Span

__all__ = ["Labelled", "Span", "read_labels"]
