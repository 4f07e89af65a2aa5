#!/usr/bin/env bash
# From a fresh Debian machine to the sample's tested wheel in ./dist.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

# The keyring verifies the emulator's packages.
packages=(ccache debian-archive-keyring)
command -v bazel >/dev/null || packages+=(bazel-bootstrap)
install_packages "${packages[@]}"
install_woa

# The emulator is installed while the compiler's runtime is built. If that fails, `woa test` says why.
if [ "${WOA_DEVICE:-emulator}" = emulator ]; then
    python -c 'from woa.cli import ending; ending.prepare()
from woa.devices.choose import open_device
from woa.system.host import this_host
open_device("emulator", this_host()).prepare()' </dev/null &>/dev/null &
    installer=$!
    trap 'kill "$installer" 2>/dev/null || true' EXIT
fi

woa test sample
trap - EXIT
woa build sample
