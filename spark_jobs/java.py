"""Finding a Java that Spark can run on."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from skilltide_core.errors import SkilltideError

OLDEST = 17


def java_home() -> Path:
    """The first that is new enough of JAVA_HOME, PATH and the one that `make setup` installs."""
    homes = [home for home in (os.environ.get("JAVA_HOME"), Path(sys.prefix, "tools/lib/jvm")) if home]
    programs = [shutil.which("java", path=Path(home, "bin")) for home in homes]
    programs.insert(len(programs) - 1, shutil.which("java"))
    for program in filter(None, programs):
        report = subprocess.run([program, "-XshowSettings:properties", "-version"], capture_output=True).stderr
        properties = dict(re.findall(r"^\s*(java\.\S+) = (.*?)\s*$", os.fsdecode(report), re.MULTILINE))
        if float(properties.get("java.specification.version", 0)) >= OLDEST:
            return Path(properties["java.home"])
    raise SkilltideError(
        f"Building tables needs Java {OLDEST} or newer, and none was found in JAVA_HOME or on PATH.",
        "Install one, such as with `apt install openjdk-17-jre-headless` or `conda install -c conda-forge openjdk`.",
    )
