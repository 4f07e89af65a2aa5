#!/usr/bin/env bash
# Installs what the tests need and runs them. The first argument may choose another tier:
#   --quick      only the tests that need no compiler, Wine or registry
#   --extended   those that need privileges or many minutes; .ci/run runs them too
#   --long       those that are too slow for CI
# Any other arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

mapfile -t packages < tests/debian-packages.txt
case "${1:-}" in
--quick)
    set -- -m "not slow and not extended and not long" "${@:2}"
    # The archivers and Bazel's zipper, with which woa's own results are compared.
    packages=(bazel-bootstrap bzip2 git p7zip-full tini unzip xz-utils zip zstd)
    ;;
--extended) set -- -m "extended and not long" --timeout=3600 "${@:2}" ;;
--long) set -- -m long --timeout=14400 "${@:2}" ;;
esac
install_packages "${packages[@]}"
install_woa "[test]"

# A container's first process may reap no orphans, and Bazel then fails to see its server end.
exec tini -s -- pytest -q -n auto --dist worksteal "$@"
