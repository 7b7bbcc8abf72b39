from pathlib import Path

import pytest

from skilltide_core.errors import SkilltideError
from skilltide_core.settings import load_settings


@pytest.fixture
def toml(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "skilltide.toml"


def test_flags_beat_variables_which_beat_the_file(toml, monkeypatch):
    toml.write_text('warehouse = "file"\nrepost_days = 10\ndevice = "cpu"', encoding="utf-8-sig")
    monkeypatch.setenv("SKILLTIDE_WAREHOUSE", "variable")
    monkeypatch.setenv("SKILLTIDE_REPOST_DAYS", "20")
    settings = load_settings(warehouse=None, repost_days=0)
    assert (settings.warehouse, settings.repost_days, settings.device) == (Path("variable"), 0, "cpu")


def test_spark_properties_may_be_quoted_or_not(toml):
    toml.write_text('[spark]\nspark.executor.cores = 4\n"spark.ui.enabled" = true')
    assert load_settings().spark == {"spark.executor.cores": "4", "spark.ui.enabled": "true"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("warehuose = 'x'", "unknown setting: warehuose"),
        ("repost_days = -1", "whole number"),
        ("device = 'gpu'", "auto, cpu or cuda"),
        ("warehouse = 's3://bucket/x'", "local or shared disk"),
        ("warehouse = ", "not valid"),
    ],
)
def test_a_bad_setting_names_its_cause(toml, text, cause):
    toml.write_text(text)
    with pytest.raises(SkilltideError, match=cause):
        load_settings()


def test_settings_never_show_a_password(toml):
    assert "hunter2" not in repr(load_settings(mongo="mongodb://me:hunter2@127.0.0.1/jobs"))
