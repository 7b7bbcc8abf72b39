#!/usr/bin/env bash
# Sets up .venv, and does nothing when that is done.
#   run      skilltide and Java
#   serve    and mongod
#   develop  and what training and the tests need
set -euo pipefail
cd "$(dirname "$0")/.."
level=${1:?usage: setup.sh run|serve|develop}
python=${PYTHON:-python3}
tools=$PWD/.venv/tools

fail() {
  echo "error: $1" >&2
  exit 1
}

has_java() {
  local java version
  for java in "${JAVA_HOME:-/nowhere}/bin/java" java "$tools/lib/jvm/bin/java"; do
    version=$("$java" -XshowSettings:properties -version 2>&1 | sed -n 's/.*java.specification.version = \([0-9]*\).*/\1/p') || continue
    [ "${version:-0}" -ge 17 ] && return
  done
  return 1
}

packages=()
names=()
has_java || { packages+=("openjdk=17") && names+=("Java 17+"); }
if [ "$level" != run ] && ! command -v mongod >/dev/null && [ ! -x "$tools/bin/mongod" ]; then
  packages+=(mongodb) && names+=("MongoDB (mongod)")
fi
if [ ${#packages[@]} -gt 0 ]; then
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    fail "install ${names[0]}${names[1]:+ and ${names[1]}}, or install micromamba, which lets this script fetch what is missing."
fi

if [ ! -x .venv/bin/pip ]; then
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
    fail "install Python 3.11 or newer, or name it: make PYTHON=python3.12"
  "$python" -m venv .venv
fi

if [ ${#packages[@]} -gt 0 ]; then
  echo "Installing ${packages[*]} from conda-forge into .venv/tools" >&2
  if [ -d "$tools/conda-meta" ]; then verb=install; else verb=create; fi
  "$conda" "$verb" --yes --quiet --prefix "$tools" --override-channels --channel conda-forge "${packages[@]}" >&2
fi

if [ "$level" = develop ]; then target=".[dev]" stamp=.venv/installed-dev; else target=. stamp=.venv/installed; fi
wanted=$(cat setup.cfg infra/constraints.txt | cksum)
if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
  echo "Installing skilltide into .venv (a few minutes the first time)" >&2
  # In the default mode, Python started beside the clone would take its folder for the package.
  .venv/bin/pip install --quiet --disable-pip-version-check --constraint infra/constraints.txt \
    --config-settings editable_mode=compat --editable "$target" >&2
  echo "$wanted" | tee .venv/installed >"$stamp"
fi
