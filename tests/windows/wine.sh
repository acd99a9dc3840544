#!/usr/bin/env bash
# Installs the project for Windows' Python under Wine, and runs commands.py there.
#
#   sudo apt-get install --no-install-recommends wine wine64 binutils-mingw-w64-x86-64
#   tests/windows/wine.sh FOLDER             # FOLDER keeps Wine's drive and Python for next time
#   tests/windows/wine.sh FOLDER -m pytest   # any other arguments go to that Python instead
#
# It needs an x86-64 machine, and micromamba, which fetches conda-forge's Python for Windows.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
folder=$(realpath -m "${1:?name a folder for the installation, such as /tmp/recsys-wine}")
shift
for program in wine x86_64-w64-mingw32-ld micromamba; do
  command -v "$program" >/dev/null || { echo "$program is missing; see the top of $0" >&2; exit 1; }
done

export WINEPREFIX=$folder/prefix WINEDEBUG=-all
unset PYTHONPATH PYTHONDONTWRITEBYTECODE
mkdir -p "$folder"

# Wine's own C runtime lacks functions that NumPy calls, and its desktop would inherit a command's
# pipes and keep them open. Python gets pipes whatever this script's own streams are.
windows() { : | WINEDLLOVERRIDES="ucrtbase=n,b;explorer.exe=d" wine "$@" 2>&1 | cat; }

set_up_wine() {
  wineboot --init
  wine winecfg -v win10
  # Polars takes random bytes from a library that Wine 8 lacks. An older call does the same.
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$folder/random.def"
  x86_64-w64-mingw32-ld --shared --entry 0 "$folder/random.def" \
    -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
}

if [ ! -e "$folder/ready" ]; then
  set_up_wine
  CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --prefix "$folder/python" \
    --channel conda-forge --platform win-64 python=3.11
  windows "$folder/python/python.exe" -m venv "Z:$folder/venv"
  touch "$folder/ready"
fi

cd "$project"
windows "$folder/venv/Scripts/pip.exe" install -q -c constraints.txt -e ".[dev]"

if [ $# -eq 0 ]; then
  # The study is on drive Z:, and its home on C:.
  set -- tests/windows/commands.py "Z:$folder"
fi
windows "$folder/venv/Scripts/python.exe" "$@"
