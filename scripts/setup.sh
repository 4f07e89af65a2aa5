# Shared by quickstart.sh and test.sh, which source it.

# Installs those of the named Debian packages that are missing.
install_packages() {
    local package missing=() sudo=()
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. Install the like of these yourself: $*" >&2
        return
    fi
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    if [ "$(id -u)" != 0 ]; then
        if ! command -v sudo >/dev/null; then
            echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
            exit 1
        fi
        sudo=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Makes .venv hold this checkout, with the extras in $1, and puts it on PATH.
install_woa() {
    local stamp=".venv/installed${1:-}"
    command -v python3 >/dev/null || install_packages ca-certificates python3-venv
    if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        echo "woa needs Python 3.11 or later as python3." >&2
        exit 1
    fi
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    [ -x .venv/bin/pip ] || python3 -m venv .venv
    if ! cmp -s pyproject.toml "$stamp"; then
        echo "Installing woa in .venv" >&2
        .venv/bin/pip install -qq --disable-pip-version-check -e ".${1:-}"
        cp pyproject.toml "$stamp"
    fi
    # Where Python may not write bytecode as it goes, each start of woa would compile it again.
    .venv/bin/python -m compileall -qq -x recipes/sample woa
    export PATH="$PWD/.venv/bin:$PATH"
}
