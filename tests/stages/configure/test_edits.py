"""Edits, links and builds without Bazel, on real files and with real programs."""

import os
import random
import shutil
import subprocess

import pytest

from tests.support.builds import cleaning
from tests.support.cache import conda_environment
from tests.support.cli import woa, woa_here
from woa.stages.configure.edits import with_items, with_lines

BASE = 'needs = { disk-gb = 0, compute-capabilities = ["10.0", "5.0"] }\n'
NO_BUILD = 'build.commands = [["true"]]\n'
CAPABILITIES = """\
[edits.gpu]
file = "config.h"
to-list = "#define GPUS"
add = 'V("{}")'
each = "{compute-capabilities}"
"""


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "tree").mkdir()
    return tmp_path / "tree"


def run(tree, text, command="bootstrap", code=0):
    (tree / "woa.toml").write_text(BASE + text)
    return woa_here(command, tree, code=code)


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b"// caf\xe9 \x85"])
def test_an_edit_changes_nothing_else_and_is_made_once(tree, start, newline):
    file = tree / "config.h"
    lines = [start, b"#define GPUS_OLD 1", b'#define GPUS V("3.5"),V("5.2")', b"// end"]
    file.write_bytes(newline.join(lines))
    file.chmod(0o555)
    edits = f'{NO_BUILD}{CAPABILITIES}[edits.last]\nfile = "config.h"\nadd = "// é"\n'

    run(tree, edits)

    lines[2] = b'#define GPUS V("3.5"),V("5.0"),V("5.2"),V("10.0")'
    assert file.read_bytes() == newline.join([*lines, "// é".encode(), b""])
    assert file.stat().st_mode & 0o777 == 0o555
    assert sorted(os.listdir(tree)) == ["config.h", "woa.toml"]
    before = file.stat()
    woa_here("bootstrap", tree, "--from", "configure")
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("keep", [True, False])
def test_the_time_is_kept_on_request_and_an_undone_edit_is_made_again(tree, keep):
    file, time = tree / "setup.sh", 2_100_000_000_123_456_789
    recipe = f'{NO_BUILD}edits.a = {{ file = "setup.sh", add = "b", keep-time = {keep} }}'
    for _ in range(2):
        file.write_text("a\n")
        os.utime(file, ns=(time, time))
        stored = file.stat().st_mtime_ns
        run(tree, recipe.lower())
        assert file.read_text() == "a\nb\n" and (file.stat().st_mtime_ns == stored) == keep


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "there is no file"),
        (b"#define OTHER 1\n", "no line that starts '#define GPUS'"),
        ("#define GPUS\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_an_edit_that_does_not_fit_loses_nothing(tree, content, said):
    if content:
        (tree / "config.h").write_bytes(content)
    assert said in run(tree, NO_BUILD + CAPABILITIES, code=1).err
    assert not content or (tree / "config.h").read_bytes() == content


@pytest.mark.parametrize("way_out", ["../theirs", "link"])
def test_nothing_outside_changes_unasked(tree, way_out):
    theirs = tree.with_name("theirs")
    theirs.mkdir()
    (theirs / "file").write_text("a\n")
    (tree / "link").symlink_to(theirs)

    said = run(
        tree,
        f'{NO_BUILD}edits.a = {{ file = "{way_out}/file", add = "b" }}\n'
        f'configure.links = {{ "{way_out}/new" = "woa.toml" }}',
    ).err

    assert said.count("only if you agree") == 2 and "ln -sf" in said
    assert os.listdir(theirs) == ["file"] and (theirs / "file").read_text() == "a\n"


def test_a_link_never_replaces_a_file(tree):
    (tree / "library").write_text("mine")
    said = run(tree, f'{NO_BUILD}configure.links = {{ library = "woa.toml" }}', code=1).err
    assert "is in the way" in said and (tree / "library").read_text() == "mine"


def test_any_edit_keeps_what_was_there_and_settles():
    rng = random.Random(6)
    for _ in range(300):
        newline, comma = rng.choice(["\n", "\r\n"]), rng.choice([",", ", "])
        old, new = ([f"v{rng.randrange(12)}" for _ in range(rng.randrange(4))] for _ in range(2))
        text = newline.join(["a", f" LIST {comma.join(old)}", *rng.choice([[], [""], ["z"]])])
        listed = with_items(text, "LIST", new)
        items = listed.splitlines()[1].removeprefix(" LIST").replace(",", " ").split()
        assert [item for item in items if item in old] == old and set(items) == {*old, *new}
        assert with_items(listed, "LIST", new) == listed
        longer = with_lines(text, new)
        assert longer.startswith(text) and set(new) <= set(longer.split(newline))
        assert with_lines(longer, new) == longer


def test_a_log_of_an_earlier_run_is_not_taken_for_the_failure(tree):
    (tree / "own.log").write_text("error: an old one\n")
    recipe = 'build = { log = "own.log", commands = [["sh", "-c", "echo error: new; exit 1"]] }'
    assert "first error: new" in run(tree, recipe, "build", code=1).err


@pytest.mark.slow
def test_real_cmake_compiles_the_edited_header(tree):
    (tree / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.13)\nproject(small C)\n"
        'file(WRITE ${CMAKE_SOURCE_DIR}/config.h [[#define GPUS V("3.5")\n]])\n'
        "add_executable(show show.c)\n"
    )
    (tree / "show.c").write_text(
        '#include <stdio.h>\n#include "config.h"\n#define V puts\nint main(void) { GPUS; }\n'
    )
    recipe = (
        'target = "linux-x64"\n'
        'configure.command = ["cmake", "..", "-GNinja", "-DCMAKE_C_COMPILER=clang-19"]\n'
        'build = { folder = "out dir", commands = [["ninja"], ["cp", "show", "shown"]] }\n'
    )

    run(tree, recipe + CAPABILITIES, "build")

    assert subprocess.check_output(tree / "out dir/shown").split() == [b"3.5", b"5.0", b"10.0"]


def genrule_workspace(tree, settings):
    (tree / "WORKSPACE").touch()
    (tree / "BUILD").write_text(
        'genrule(name = "show", outs = ["shown"], cmd = "echo $$DYLD_LIBRARY_PATH > $@")'
    )
    (tree / "woa.toml").write_text(
        f'{BASE}{settings}\nbazel.targets = ["//:show"]\nbazel.toolchain = "own"\n'
        'vars.cuda = "/my $CUDA"\n[edits.setup]\nkeep-time = true\n'
        'file = "{bazel-tools}/tools/genrule/genrule-setup.sh"\n'
        'add = "export DYLD_LIBRARY_PATH={cuda:sh}/lib"'
    )


@pytest.mark.slow
@pytest.mark.long
def test_bazel_4_gives_genrules_the_export(tree, home):
    # Debian's Bazel lies unpacked in /usr/share, so it gets a copy in WOA_HOME.
    shutil.copytree("/usr/share/bazel", home / "install")
    genrule_workspace(tree, 'bazel.startup = ["--batch", "--install_base={home}/install"]')
    woa("build", tree, stdin=subprocess.DEVNULL)
    assert (tree / "bazel-bin/shown").read_text() == "/my $CUDA/lib\n"


@pytest.mark.slow
@pytest.mark.long
def test_bazel_7_accepts_the_edit_only_with_the_time_kept(tree, home):
    """Debian's Bazel never checks the times."""
    prefix = conda_environment("bazel-7", "bazel=7")
    genrule_workspace(
        tree,
        f'tools.bazel = {{ path = "{prefix}/bin", program = "bazel-real", version = "7" }}\n'
        # Unpacked outside its prefix, this build does not find its libraries.
        f'env = {{ JAVA_HOME = "{prefix}/lib/jvm", LD_LIBRARY_PATH = "{prefix}/lib" }}\n'
        'bazel.flags = ["--spawn_strategy=local", "--action_env=LD_LIBRARY_PATH"]',
    )
    with cleaning(tree):
        woa("build", tree, "--offline", stdin=subprocess.DEVNULL)
        assert (tree / "bazel-bin/shown").read_text() == "/my $CUDA/lib\n"

        (setup,) = home.glob("b/install/*/embedded_tools/tools/genrule/genrule-setup.sh")
        kept = setup.stat()
        try:
            setup.touch()
            assert "corrupt installation" in woa("build", tree, "--offline", code=1).err
        finally:
            os.utime(setup, ns=(kept.st_atime_ns, kept.st_mtime_ns))
