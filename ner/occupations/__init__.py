"""Classifiers of whole postings: occupation, industry, or a scheme of the user's own."""

from ner.occupations.classifier import (
    Classifier,
    classifier_id,
    classify_together,
    load_classifier,
    load_industry_classifier,
)

__all__ = ["Classifier", "classifier_id", "classify_together", "load_classifier", "load_industry_classifier"]
