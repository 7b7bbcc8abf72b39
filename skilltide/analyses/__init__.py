"""Questions answered from the published tables, on DuckDB."""
