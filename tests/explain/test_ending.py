"""What `woa explain` says of a log with no error, and of a failure on a full disk."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import woa_here
from tests.support.logs import cause, explain, output_of

LOGS = Path(__file__).with_name("logs")
CUT, UNKNOWN = "log-unfinished", "ending-unknown"
ENTER, LEAVE = (f"make[1]: {word} directory '/b'\n" for word in ("Entering", "Leaving"))
ENDINGS = {
    "[12 / 400] Compiling a.cc; 3s local\n": CUT,
    "[ 50%] Built target a\n[ 75%] Building C object b.o\nb.c:1: warning: unused\n": CUT,
    "[ 50%] Building C object a.o\n[100%] Built target a\n": None,
    "-- Build files have been written to: /b\n[1/9] Building C object a.o\n": CUT,
    "checking for gcc... gcc\n": CUT,
    "checking for gcc... gcc\nconfig.status: creating Makefile\nOptions: none\n": None,
    f"config.status: creating Makefile\n{ENTER}cc -c a.c\n": CUT,
    f"config.status: creating Makefile\n{ENTER}  CC a.o\n{LEAVE}": UNKNOWN,
    f"{ENTER}{ENTER}  CCLD a\n{LEAVE}": CUT,
    "  CC a.o\n  CCLD a\n": UNKNOWN,
    "Collecting a\nBuilding wheel for a (pyproject.toml): started\n": CUT,
    "Collecting a\nSuccessfully installed a-1": None,
    "[ RUN      ] A.B\n[       OK ] A.B\n": CUT,
    "cc -c a.c\ncc -c b": CUT,
    "config.status: creating Makefile\ncc -c a.c\ncc -c b": CUT,
    "config.status: creating Makefile\ncc -c a.c\n": UNKNOWN,
    "[100%] Linking C executable a\n": CUT,
    "cc a.c\n": UNKNOWN,
    "": UNKNOWN,
}


@pytest.mark.parametrize(("log", "id"), ENDINGS.items())
def test_endings(tmp_path, log, id):
    (tmp_path / "log").write_text(log)
    report = woa_here("explain", tmp_path / "log", "--json", code=int(id == CUT)).json
    assert [finding["id"] for finding in report["findings"]] == ([id] if id else [])
    assert report["ok"] == (id != CUT)


@pytest.mark.parametrize("name", ["clean-mirror-404.log", "clean-msvc-warnings.log"])
def test_no_part_of_a_successful_log_is_taken_for_a_success(name):
    log = (LOGS / name).read_bytes()
    assert explain(log).doubt is None
    for size in range(0, log.index(b"Build completed successfully"), 37):
        part = explain(log[:size])
        assert part.findings or part.doubt, size


@pytest.mark.slow
def test_a_real_ninja_log_whole_and_cut(tmp_path):
    (tmp_path / "build.ninja").write_text(
        "rule r\n  command = touch $out\nbuild a: r\nbuild b: r a\n"
    )
    log = output_of("ninja", "-C", tmp_path, fails=False)
    assert explain(log).doubt is None
    assert explain(b"".join(log.splitlines(keepends=True)[:-1])).doubt.id == CUT


def test_libtools_note_is_found_far_from_the_end():
    rest = ("  CC " + "long/path/" * 99 + "a.lo\n") * 600
    assert cause(f"{rest}*** libtool will only create a static version of it.\n{rest}") == (
        "libtool-no-dll"
    )


@pytest.mark.slow
@pytest.mark.extended
@pytest.mark.parametrize(
    ("fill", "first"),
    [
        ("true", "compiler-unusable"),
        ("cat /dev/zero > full", "disk-full"),
        ("cat /dev/zero > full; truncate -s -3M full", "disk-full"),
        ("for n in $(seq 99); do touch $n; done", "disk-full"),
    ],
    ids=["room", "full", "nearly full", "no inodes"],
)
def test_a_full_disk_is_named_whatever_the_log_blames(tmp_path, fill, first):
    blame = "configure: error: C compiler cannot create executables"
    command = f"{{ {fill}; }} 2>/dev/null; echo {blame}; exit 1"
    recipe = f'target = "linux-x64"\n[build]\ncommands = [{json.dumps(["sh", "-c", command])}]\n'
    script = 'mount -t tmpfs -o size=16m,nr_inodes=50 small "$0" && cd "$0" && echo "$1" > woa.toml'
    script += ' && exec "$2" -m woa build --offline --json'
    argv = ["unshare", "-rm", "sh", "-c", script, tmp_path, recipe, sys.executable]
    result = subprocess.run(argv, capture_output=True, text=True)
    assert result.stdout, result.stderr
    assert json.loads(result.stdout)["findings"][0]["id"] == first
