"""Résumés against postings."""
