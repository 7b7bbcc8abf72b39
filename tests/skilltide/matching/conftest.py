import json
import logging
import signal

import pytest
from typer.testing import CliRunner

from skilltide.cli import app
from skilltide.matching.resumes import Reader
from skilltide_core.settings import Settings
from tests.skilltide.matching.samples import POSTINGS, TODAY


@pytest.fixture(scope="session")
def reader():
    return Reader(Settings(), TODAY)


@pytest.fixture
def postings_file(tmp_path):
    path = tmp_path / "postings.jsonl"
    path.write_text("".join(json.dumps(posting, ensure_ascii=False) + "\n" for posting in POSTINGS), "utf-8")
    return path


@pytest.fixture
def run_match(monkeypatch):
    """Runs the command in this process, and undoes what it does to the logger and to signals."""
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(logging.getLogger("skilltide"), name, getattr(logging.getLogger("skilltide"), name))
    handler = signal.getsignal(signal.SIGTERM)
    yield lambda *given, **options: CliRunner().invoke(app, ["match", *map(str, given)], **options)
    signal.signal(signal.SIGTERM, handler)
