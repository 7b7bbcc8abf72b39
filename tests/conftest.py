import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """When tests run side by side, one worker starts Spark, and a file's tests share their fixtures."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("spark" if "spark" in item.fixturenames else item.path.stem))


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real postings, which are not ours to republish, are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def command():
    """Runs the installed `skilltide` command as a user would."""

    def run(*arguments, **options):
        program = Path(sys.executable).with_name("skilltide")
        return subprocess.run([program, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)

    return run


@pytest.fixture(scope="session")
def spark():
    """One session for every test that builds tables in this process. `skilltide.run` finds it running."""
    from skilltide_core.settings import Settings
    from spark_jobs.session import spark_session

    with spark_session(Settings(master="local[2]"), brief=True) as session:
        yield session


@pytest.fixture(autouse=True, scope="session")
def no_settings_from_outside():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("SKILLTIDE_")]:
            patch.delenv(name)
        yield
