"""The Delta tables: their definitions, commits and readers."""
