"""The width benchmark cannot go stale."""

from benchmarks import interfaces


def test_every_command_step_and_public_function_is_timed():
    assert interfaces.untimed() == []


def test_a_missing_entry_is_noticed(monkeypatch):
    monkeypatch.setattr(interfaces, "SERIES", [interfaces.Series(None, "top\ntrend('Java')\nstep ingest jobs.csv")])
    missing = set(interfaces.untimed())
    assert missing >= {"top(", "trend", "step annotate"}
    assert missing.isdisjoint({"top", "trend(", "step", "step ingest", "SkilltideError("})


def test_choosing_an_entry_also_runs_those_it_needs():
    assert interfaces.Series(None, "run\nforget\nrollback", in_order=True).lines("forget") == ["run", "forget"]
    assert interfaces.Series(None, "top\ntrend").lines("trend") == ["trend"]
