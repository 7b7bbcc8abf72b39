"""A package imports only from those above it, and the command starts without the heavy libraries."""

import ast
import subprocess
import sys

import pytest

LAYERS = ["skilltide_core", "ner", "crawler", "spark_jobs", "skilltide"]


def imported_by(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module.partition(".")[0]


@pytest.mark.parametrize("package", [*LAYERS, "dags"])
def test_imports_follow_the_layers(pytestconfig, package):
    allowed = LAYERS[: LAYERS.index(package) + 1] if package in LAYERS else []
    imported = set(imported_by(pytestconfig.rootpath / package))
    assert imported.intersection(LAYERS) <= set(allowed)
    assert package == "spark_jobs" or "pyspark" not in imported


def test_help_loads_no_heavy_library():
    program = "import sys, skilltide.cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {"numpy", "pandas", "pyarrow", "duckdb", "deltalake", "pyspark", "scrapy", "torch"}
