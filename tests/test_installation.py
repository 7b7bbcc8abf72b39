"""The package as a user gets it: built into a wheel, outside the checkout, and without torch."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from skilltide import fictional

ABSENT = ("torch", "transformers", "onnx", "jieba", "sklearn", "__editable__")


def test_a_wheel_runs_the_pipeline_without_torch(pytestconfig, tmp_path):
    root, source = pytestconfig.rootpath, tmp_path / "source"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=root, text=True).split("\0")[:-1]:
        if (root / name).exists():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, source / name)
    venv.create(tmp_path / "venv")
    packages = Path(sysconfig.get_path("purelib", vars={"base": tmp_path / "venv"}))
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", packages, source], check=True)
    for package in ("skilltide", "skilltide_core", "ner", "crawler", "spark_jobs"):
        shipped = [path.relative_to(source) for path in (source / package).rglob("*") if path.is_file()]
        assert [path for path in shipped if not (packages / path).exists()] == []
    shutil.rmtree(source)
    for installed in Path(sysconfig.get_path("purelib")).iterdir():
        if installed.name.split("-")[0].split(".")[0] not in ABSENT and not installed.name.startswith("skilltide"):
            (packages / installed.name).exists() or (packages / installed.name).symlink_to(installed)

    def python(*arguments):
        done = subprocess.run([tmp_path / "venv/bin/python", *arguments], cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    assert "No module named 'torch'" in python("-c", "import torch")[1]
    fictional.write(fictional.postings(50), tmp_path / "postings.csv")
    status, output = python(packages / "bin/skilltide", "run", "postings.csv")
    assert (status, "50 new" in output) == (0, True), output
    assert "沟通能力" in python(packages / "bin/skilltide", "top")[1]
