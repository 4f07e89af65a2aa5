import shutil
from pathlib import Path

import pytest

from tests.support.doctor import lay_out_bazel, lay_out_llvm
from tests.support.visual_studio import script

TOOLS = ("bazel", "jdk", "llvm", "msys2", "python")


def test_good_copies_of_the_users_pass(kit):
    assert kit.findings("".join(map(kit.own, TOOLS))) == {}


@pytest.mark.parametrize(
    ("tool", "options", "id", "severity"),
    [
        ("python", {"machine": "x64"}, "wrong-architecture", "error"),
        ("python", {"version": "3.9.13"}, "wrong-python-version", "error"),
        ("python", {"machine": "arm64"}, "tool-broken", "error"),
        ("llvm", {"machine": "x64"}, "wrong-architecture", "error"),
        ("llvm", {"target": "x86_64"}, "wrong-clang", "error"),
        ("llvm", {"version": "16.0.6"}, "clang16-include-path", "error"),
        ("jdk", {"arch": "amd64", "version": "11.0.6"}, "wrong-architecture", "warning"),
        ("jdk", {"version": "21.0.2"}, "jdk-too-new", "warning"),
        ("bazel", {"version": "7.7.0"}, "wrong-bazel-version", "warning"),
        ("msys2", {"patch": "patch 2.5.9"}, "patch-crlf", "error"),
    ],
)
def test_a_copy_that_does_not_fit(kit, tool, options, id, severity):
    assert kit.verdicts(kit.own(tool, **options)) == {id: severity}


@pytest.mark.parametrize(
    ("tool", "part", "id"),
    [
        ("python", "python.exe", "tool-incomplete"),
        ("python", "libs/python310.lib", "python-import-lib-missing"),
        ("llvm", "bin/lld-link.exe", "tool-incomplete"),
        ("llvm", "lib/clang", "tool-incomplete"),
        ("jdk", "bin/javac.exe", "tool-incomplete"),
        ("msys2", "usr/bin/bash.exe", "tool-incomplete"),
        ("msys2", "usr/bin/diff.exe", "tool-incomplete"),
        ("bazel", "", "tool-missing"),
    ],
)
def test_a_copy_that_lacks_a_part(kit, tool, part, id):
    line = kit.own(tool)
    (kit.folder / tool / part).rename(kit.folder / "taken")
    assert kit.verdicts(line) == {id: "error"}


def test_a_program_that_is_cut_short(kit):
    line = kit.own("python", machine="arm64")
    program = kit.folder / "python/python.exe"
    program.write_bytes(program.read_bytes()[:100])
    assert kit.verdicts(line) == {"tool-broken": "error"}


def test_an_arm64_bazel_cannot_run_on_x64(kit):
    kit.change(arch="x64")
    assert kit.verdicts(kit.own("bazel", machine="arm64")) == {"wrong-architecture": "error"}


def test_a_pin_of_an_emulated_program_is_meant(kit):
    lay_out_bazel(Path(kit.project(extends="").toolset.tools["bazel"].root), machine="x64")
    assert kit.findings(extends="") == {}


def test_a_tool_without_a_pin_must_come_from_the_user(kit):
    finding = kit.findings('tools.swig = { program = "swig", accept = ">=3" }')["tool-missing"]
    assert "swig >=3" in finding.message
    assert "[tools.swig]\npath = " in finding.fix
    script(kit.folder / "path/swig", "echo SWIG Version 3.0.12")
    assert kit.findings('tools.swig = { program = "swig", accept = ">=3" }') == {}


def test_a_folder_that_lacks_the_tools_program(kit):
    text = f"tools.swig = {{ program = 'swig', path = '{kit.folder}' }}"
    assert kit.verdicts(text) == {"tool-incomplete": "error"}


def test_a_bazel_too_old_to_tell_its_version_is_believed(kit):
    script(kit.folder / "old/bazel.exe", "exit 2")
    text = f"tools.bazel = {{ version = '0.16.1', path = '{kit.folder}/old' }}"
    assert kit.findings(text, extends="") == {}


def test_an_installer_needs_7_zip_until_it_is_unpacked(bare):
    def finding():
        return bare.findings(extends="tensorflow-next", stages=["tools"]).get("tool-missing")

    assert finding().severity == "error" and "LLVM-21.1.8-woa64.exe" in finding().message
    assert "winget install 7zip.7zip" in finding().fix
    script(bare.folder / "path/7za", "exit 2")
    assert finding()

    bare.environ["PROGRAMFILES"] = str(bare.folder / "programs")
    program = script(bare.folder / "programs/7-Zip/7z", "exit 0")
    assert not finding()

    program.unlink()
    lay_out_llvm(Path(bare.project(extends="tensorflow-next").toolset.tools["llvm"].root), "21.1.8")
    assert not finding()


@pytest.mark.parametrize(
    ("name", "keys", "warned"),
    [
        ("llvm", "urls = ['LLVM.EXE']", True),
        ("swig", "urls = ['setup.exe'], marker = 'bin/swig.exe'", True),
        ("swig", "urls = ['setup.exe'], unpack = true", True),
        ("llvm", "urls = ['LLVM.exe'], unpack = false", False),
        ("llvm", "urls = ['LLVM.7z.exe']", False),
        ("llvm", "urls = ['LLVM.zip']", False),
        ("swig", "urls = ['swig.exe']", False),
    ],
)
def test_a_pin_of_the_users_that_looks_like_an_installer(bare, name, keys, warned):
    pin = f"name = '{name}', version = '14.0.1', platform = 'windows-arm64', {keys}"
    verdicts = bare.verdicts(f"tool = [{{ {pin} }}]\ntools.{name} = {{}}", ["tools"], extends="")
    assert verdicts == ({"tool-missing": "warning"} if warned else {})


def test_git_is_needed_only_to_fetch(linux):
    text = 'sources.main = { url = "https://example.org/a", branch = "b" }'
    assert "needs git" in linux.findings(text, extends="")["tool-missing"].message
    assert linux.findings(text, extends="", source=linux.folder) == {}


def test_a_compiler_that_the_recipe_insists_on(bare):
    assert bare.findings(extends="") == {}
    assert bare.verdicts('bazel.toolchain = "clang-cl"', extends="") == {
        "compiler-missing": "error"
    }


def test_a_shell_that_the_recipe_names(kit):
    assert kit.verdicts(r"env.BAZEL_SH = 'C:\Windows\System32\bash.exe'") == {"wsl-bash": "error"}
    assert kit.verdicts(r"env.BAZEL_SH = 'C:\tools\bash.exe'") == {"bash-missing": "error"}


@pytest.mark.slow
def test_real_clang_cl_is_understood(kit):
    kit.change(arch="x64")
    line = kit.own("llvm") + 'tools.llvm.hosts = ["windows-x64"]'
    script(kit.folder / "llvm/bin/clang-cl.exe", f'exec {shutil.which("clang-cl-19")} "$@"')
    found = kit.findings(line)
    assert "LLVM 19." in found["clang16-include-path"].message
    # Debian puts its own name first, which Bazel does not expect.
    assert "It says: Debian clang version 19" in found["wrong-clang"].message
