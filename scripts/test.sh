#!/usr/bin/env bash
# Installs what the tests need and runs them. --quick leaves out those marked slow, and --long runs
# only those that are too slow for CI. Any other arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

if [ "${1:-}" = --quick ]; then
    set -- -m "not slow and not extended and not long" "${@:2}"
    # The archivers and Bazel's zipper, with which woa's own results are compared.
    install_packages bazel-bootstrap bzip2 git p7zip-full unzip xz-utils zip zstd
else
    if [ "${1:-}" = --long ]; then
        set -- -m long --timeout=14400 "${@:2}"
    elif [ "${1:-}" = --extended ]; then
        set -- -m "extended and not long" "${@:2}"
    fi
    # Debian has no package of it.
    if ! command -v micromamba >/dev/null; then
        echo "The slow tests need micromamba, to get Windows Python and more from conda-forge." >&2
        echo "Install it and put it on PATH, or leave those tests out with --quick." >&2
        exit 1
    fi
    mapfile -t packages < tests/debian-packages.txt
    command -v npm >/dev/null || packages+=(npm)
    install_packages "${packages[@]}"
fi
install_woa "[test]"

pytest -q -n auto --dist worksteal "$@"
