"""One pure parser for each field of a posting. None means unknown, and no parser raises on any string."""
