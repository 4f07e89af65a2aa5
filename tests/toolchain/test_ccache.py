"""Compiles are kept and shared, with the real ccache and a real server."""

import os
import shutil
import signal
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.builders.test_profiles import PROJECTS, write
from tests.support.arm64_python import arm64_python
from tests.support.builds import warm_home
from tests.support.cache import call, conda_environment
from tests.support.cli import woa
from tests.support.http_cache import http_cache
from tests.support.microsoft_sdk import LLVM, stand_in_sdk
from tests.support.probes import soon, start_woa
from tests.support.wheelhouse import extension_module, write_project
from woa.system.files import write_file

pytestmark = pytest.mark.slow

MAKE = {
    "Makefile": "a.exe: a.o\n\t$(CC) a.o -o $@\n",
    "woa.toml": 'build.commands = [["make"]]\n[toolchain]\n',
}
SETUP = """from setuptools import Extension, setup
setup(name="m", version="1", ext_modules=[Extension("m", ["a.c", "m.c"])])
"""
EXTENSION = {
    "setup.py": SETUP,
    "a.c": "int answer(void) { return 42; }\n",
    "m.c": extension_module("m", "int answer(void);"),
}
PRECOMPILED = {
    "woa.toml": '[cmake]\n[install]\nbin = ["a.exe"]\n',
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(p C)\n"
    "add_executable(a a.c)\ntarget_precompile_headers(a PRIVATE a.h)\n",
    "a.c": "int main(void) { return ANSWER; }\n",
    "a.h": "#define ANSWER 3\n",
}


@pytest.fixture
def outcomes(tmp_path, shared_home, monkeypatch):
    """Gives what ccache has done with a file since the last call."""
    log = tmp_path / "ccache.log"
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / "ccache"))
    monkeypatch.setenv("CCACHE_STATSLOG", str(log))

    def read(name="a.c", keep=False):
        entries = [it.split("\n") for it in log.read_text().split("# ")] if log.exists() else []
        if not keep:
            log.unlink(missing_ok=True)
        return Counter(it for file, *rest in entries if Path(file).name == name for it in rest)

    return read


def project(folder, builder):
    folder.mkdir()
    write(folder, MAKE if builder == "make" else {**PROJECTS[builder], "woa.toml": f"[{builder}]"})
    return folder


@pytest.mark.parametrize("builder", [*PROJECTS, "make"])
def test_a_build_from_nothing_finds_its_compiles(builder, outcomes, tmp_path):
    folder = project(tmp_path / "p", builder)
    woa("build", cwd=folder)
    assert outcomes()["cache_miss"] == 1
    woa("build", "--from", "configure", cwd=folder)
    again = outcomes()
    assert (again["cache_miss"], again["preprocessed_cache_hit"]) == (0, 1)


def test_so_does_one_with_clang_cl(outcomes, tmp_path, monkeypatch):
    """Debian's ccache takes an absolute path on clang-cl's command line for an option."""
    newer = conda_environment("ccache-4.14", "ccache=4.14") / "bin"
    monkeypatch.setenv("PATH", f"{LLVM}:{newer}:{os.environ['PATH']}")
    recipe = f'[cmake]\n[toolchain]\nflavour = "clang-cl"\nsdk = "{stand_in_sdk("copy")}"\n'
    files = {**PROJECTS["cmake"], "woa.toml": recipe, "a.c": "int main(void) { return 0; }"}
    folder = write_project(tmp_path / "p", files)
    woa("build", cwd=folder)
    assert outcomes()["cache_miss"] == 1
    woa("build", "--from", "configure", cwd=folder)
    assert outcomes()["preprocessed_cache_hit"] == 1


def test_an_edit_of_a_readme_compiles_nothing(outcomes, tmp_path):
    folder = project(tmp_path / "p", "cmake")
    for text in ("one", "two"):
        (folder / "README").write_text(text)
        woa("build", cwd=folder)
        assert bool(outcomes()) == (text == "one")


@pytest.mark.extended
@pytest.mark.parametrize("kind", ["cmake", "precompiled", "wheel"])
def test_two_machines_share_their_compiles(kind, outcomes, tmp_path):
    command, seen = ["build"], []
    if kind == "wheel":
        command = ["wheel", "build", "--python-root", arm64_python()]
    with http_cache(tmp_path / "nginx") as cache:
        for machine in (tmp_path / "one", tmp_path / "another"):
            env = {"WOA_HOME": warm_home(machine / "home"), "CCACHE_DIR": machine / "ccache"}
            if kind == "cmake":
                project(machine / "p", kind)
            else:
                write_project(machine / "p", EXTENSION if kind == "wheel" else PRECOMPILED)
            woa(*command, "--remote-cache", cache, cwd=machine / "p", env=env)
            seen.append(outcomes())
        if kind == "precompiled":
            # The list of headers that came with the object names this machine's.
            shutil.rmtree(tmp_path / "one")
            for answer, compiles in ((3, False), (4, True)):
                write_file(machine / "p/a.h", f"#define ANSWER {answer}\n")
                woa(*command, "--remote-cache", cache, cwd=machine / "p", env=env)
                assert bool(outcomes()) == compiles
            woa("run", machine / "p/dist/bin/a.exe", code=4)
    assert [(it["cache_miss"], it["remote_storage_hit"]) for it in seen] == [(1, 0), (0, 1)]


def test_an_interrupted_wheel_build_keeps_its_finished_compiles(outcomes, tmp_path):
    """The first source never ends, so the second is compiled only if they run side by side."""
    gate = tmp_path / "gate.h"
    os.mkfifo(gate)
    files = EXTENSION | {"a.c": f'#include "{gate}"\n' + EXTENSION["a.c"]}
    command = ["wheel", "build", write_project(tmp_path / "p", files), "-o", tmp_path / "dist"]
    command += ["--python-root", arm64_python(), "--jobs", "2"]
    with start_woa(*command) as build:
        is_compiled = soon(lambda: outcomes("m.c", keep=True), 120)
        build.send_signal(signal.SIGINT)
        build.communicate()
    assert is_compiled and build.returncode == 130
    outcomes()
    gate.unlink()
    gate.write_text("")

    woa(*command)

    again = outcomes("m.c")
    assert (again["cache_miss"], again["preprocessed_cache_hit"]) == (0, 1)


def test_a_precompiled_header_is_used_and_its_text_is_in_the_key(outcomes, tmp_path):
    folder, seen = write_project(tmp_path / "my p", PRECOMPILED), []
    for answer in (3, 4, 3):
        (folder / "a.h").write_text(f"#define ANSWER {answer}\n")
        built = woa("build", "--from", "configure", "--json", cwd=folder).json
        woa("run", folder / "dist/bin/a.exe", code=answer)
        counts = outcomes()
        seen.append((counts["cache_miss"], counts["preprocessed_cache_hit"]))
    assert seen == [(1, 0), (1, 0), (0, 1)]

    (pch,) = Path(built["workspace"]).rglob("*.pch")
    made = pch.stat().st_mtime_ns
    pch.write_text("damaged")
    os.utime(pch, ns=(made, made))
    (folder / "a.c").write_text("int main(void) { return ANSWER + 1; }\n")
    assert pch.name in woa("build", cwd=folder, code=1).err


def test_windows_wrappers_pass_a_precompiled_header_in_the_same_way(tmp_path):
    """Their code runs here, with a ccache that only calls the wrapper again."""
    wrapper = tmp_path / "cc"
    wrapper.write_text(
        f"#!{sys.executable}\nimport sys\nfrom woa.cli.cross_tools import forward_to_ccache\n"
        "print(*sys.argv[1:], flush=True)\nforward_to_ccache('CCACHE')\n"
        "print(*sys.argv[1:])\n"
    )
    wrapper.chmod(0o755)
    pch, text = "-Xclang -include-pch -Xclang a.h.pch", "-Xclang -include -Xclang a.h"
    for mode, added in (("-c", f" {pch}"), ("-E", "")):
        said = call(wrapper, *f"{mode} {pch} {text}".split(), env={"CCACHE": "/usr/bin/env"})
        assert said.splitlines()[1:] == [mode, f"{mode} {text}{added}"]
