"""Skill-demand tables from Chinese job postings."""
