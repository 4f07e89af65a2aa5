"""The exported autotools toolchain, driven by hand."""

import os
import re
import shutil

import pytest

from tests.support.cache import call
from tests.support.cli import ROOT, woa
from tests.support.cross import attempt
from woa.formats.pe import machine_of

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_home")]
HOST = "aarch64-w64-mingw32"


@pytest.mark.extended
def test_libtool_makes_dlls_with_nothing_but_the_folder_on_path(tmp_path):
    tree = shutil.copytree(ROOT / "tests/builders/autotools/project", tmp_path / "calc")
    for _ in range(2):
        woa("toolchain", "export", "autotools", "-o", tmp_path / "arm64")
    # libtool would start this machine's own Wine, unless config.site is used.
    env = os.environ | {"lt_cv_to_host_file_cmd": "func_convert_file_noop"}
    env["PATH"] = f"{tmp_path / 'arm64/bin'}:{env['PATH']}"
    call("autoreconf", "-i", cwd=tree)

    said = attempt("./configure", f"--host={HOST}", "--with-expected=3", cwd=tree, env=env).out
    checked = call("woa-with-device", "make", "-j2", "check", cwd=tree, env=env)
    call("make", "install-strip", f"DESTDIR={tmp_path / 'out'}", cwd=tree, env=env)

    for name in ("nm", "objdump", "strip"):
        assert re.search(rf"\.\.\. \S*{HOST}-{name}", said)
    assert re.search(r"# PASS: +2\n", checked)
    programs = tmp_path / "out/usr/local/bin"
    assert {machine_of(programs / f"lib{name}-0.dll") for name in ("sum", "words")} == {"arm64"}
    assert call(f"{HOST}-nm", programs / "calc.exe", env=env) == ""
    assert woa("run", programs / "calc.exe").out.strip() == "the sum is 3"


def test_the_lesser_tools_and_a_path_with_a_space(tmp_path):
    folder = tmp_path / "the tools"
    result = woa("toolchain", "export", "autotools", "-o", folder, "--device=none", "--json").json
    assert "may make no DLLs" in result["warnings"][0]
    tool = f"{folder}/bin/{HOST}-"
    (tmp_path / "a.s").write_text(".globl f\nf: ret\n")
    (tmp_path / "own.pc").write_text("Name: own\nDescription: own\nVersion: 1\n")

    call(f"{tool}as", "a.s", "-o", "a.o", cwd=tmp_path)

    assert call(f"{tool}gcc-nm", "-g", tmp_path / "a.o").split()[1:] == ["T", "f"]
    assert call(f"{tool}cpp", "-P", "-", input="__aarch64__ _WIN32").split() == ["1", "1"]
    assert attempt(f"{tool}gcc", "-S", "-xc", "/dev/null", "-L.", cwd=tmp_path).out == ""
    env = os.environ | {"PKG_CONFIG_PATH": str(tmp_path)}
    listed = call(f"{tool}pkg-config", "--list-all", env=env)
    assert [line.split()[0] for line in listed.splitlines()] == ["own"]
