"""Takes the place of `skilltide` where only the calls matter. Each is appended to `calls.jsonl` beside the program."""

import json
import os
import sys
import time
from pathlib import Path


def install(folder):
    program = folder / "skilltide"
    program.write_text(f"#!/usr/bin/env python3\n{Path(__file__).read_text(encoding='utf-8')}", encoding="utf-8")
    program.chmod(0o755)
    return program


def calls(folder):
    file = folder / "calls.jsonl"
    return [json.loads(line) for line in file.read_text().split("\n")[:-1]] if file.exists() else []


def option(call, name):
    return next((argument.partition("=")[2] for argument in call if argument.startswith(f"--{name}=")), None)


def values(call):
    return call[call.index("--") + 1 :] if "--" in call else []


def _status(folder):
    writes = [call for call in calls(folder) if call[0] in ("step", "run", "maintain")]
    if not writes:
        sys.exit("error: Nothing has been published in warehouse.")
    is_open = writes[-1][0] == "step" and values(writes[-1]) != ["publish"]
    status = "unfinished" if is_open else "published"
    print(json.dumps({"run_id": option(writes[-1], "run") or "other", "status": status, "base": 1}))


def _main(call):
    folder = Path(__file__).parent
    if option(call, "last"):
        return _status(folder)
    if call[0] == "inspect":
        return print(*(json.dumps({"file": str(file)}) for file in sorted(Path(call[-1]).glob("*.csv"))), sep="\n")
    with (folder / "calls.jsonl").open("a") as file:
        file.write(json.dumps(call) + "\n")
    print("the stand-in is at work in", Path.cwd(), file=sys.stderr)
    # A test holds a call up with a file `hold-NAME`, and fails it with `fail-NAME`.
    for name in (Path(value).name for value in values(call)):
        while (folder / f"hold-{name}").exists():
            (folder / "pid").write_text(str(os.getpid()))
            time.sleep(0.1)
        if (folder / f"fail-{name}").exists():
            sys.exit(f"error: {name} has failed.")
    return None


if __name__ == "__main__":
    _main(sys.argv[1:])
