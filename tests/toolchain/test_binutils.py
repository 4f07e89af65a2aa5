"""woa's nm, objdump and strip, on real binaries, beside LLVM's."""

import os
import random
import re
import shutil

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.cross import attempt
from tests.support.pe import pe_bytes
from woa.cli.binutils import run_tool

pytestmark = pytest.mark.slow
LIBRARY = """
int initialised = 40, zeroed, common_one __attribute__((common));
const int constant = 1;
static int hidden = 1;
extern int optional(void) __attribute__((weak));
int puts(const char *);
__attribute__((weak)) int replaceable(void) { return 0; }
int the_answer_with_a_long_name(void) { puts("called"); return initialised + constant + hidden++; }
int maybe(void) { return optional ? optional() : 0; }
"""
MAIN = "int the_answer_with_a_long_name(void); int main() { return the_answer_with_a_long_name(); }"


@pytest.fixture
def tool(shared_home, tmp_path, monkeypatch):
    """Runs a tool in a folder with an object, its libraries and DLL, and a program."""
    folder = os.path.dirname(woa("cc", "-print-prog-name=ld").out.strip())

    def run(name, *arguments):
        return call(f"{folder}/{name}", *arguments)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "a member with a long name.c").write_text(LIBRARY)
    (tmp_path / "main.c").write_text(MAIN)
    run("cc", "-g", "-c", "a member with a long name.c", "main.c")
    shutil.copy("a member with a long name.o", "a.o")
    run("ar", "rcs", "liba.a", "a member with a long name.o", "main.o")
    woa("cc", "-shared", "a.o", "-o", "a.dll", "-Wl,--out-implib,liba.dll.a")
    run("cc", "main.o", "liba.dll.a", "-o", "main.exe")
    run.folder = folder
    return run


def rows(listing):
    """A listing without its padding, and without the two symbols on which LLVM and GNU differ."""
    lines = [line for line in listing.splitlines() if not re.search("optional|common", line)]
    return [re.sub(r"\b0+(?=\w)", "", line).split() for line in lines]


def test_nm_agrees_with_llvms(tool):
    tool("ar", "rcsT", "thin.a", "a.o")
    for options in ([], ["-g"], ["-u"], ["-gp", "--defined-only"], ["-Agn"], ["-gP"], ["-gjr"]):
        for files in (["a.o"], ["liba.a"], ["thin.a"], ["a.o", "main.o"]):
            theirs = call("llvm-nm-19", *options, *files)
            assert rows(tool("nm", *options, *files)) == rows(theirs), (options, files)
    assert re.search(r" C common_one\n(.|\n)* w optional\n", tool("nm", "a.o"))
    assert tool("nm", "-g", "--defined-only", "main.exe").count(" T main\n") == 1
    address = re.search(r"(\w+) T maybe", call("llvm-nm-19", "a.dll"))[1]
    assert f"{address} T maybe" in tool("nm", "a.dll")
    assert re.search(r" D initialised\n.* T maybe\n", tool("nm", "-D", "a.dll"))
    assert re.search(r" I __imp_maybe\n.* T maybe\n", tool("nm", "liba.dll.a"))
    tool("cc", "-flto", "-c", "main.c", "-o", "bitcode.o")
    assert " T main\n" in tool("nm", "bitcode.o")


def test_objdump_gives_what_libtool_and_cmake_look_for(tool):
    said = tool("objdump", "-p", "main.exe")
    dlls = r"(?m)^\s*DLL Name: (.*)$"
    assert re.findall(dlls, said) == re.findall(dlls, call("llvm-objdump-19", "-p", "main.exe"))
    assert "DLL Name: a.dll\n\t\tthe_answer_with_a_long_name\n" in said
    start = "\n".join(tool("objdump", "-f", "liba.dll.a").splitlines()[:10])
    assert "file format pe-aarch64-little" in start and "file format pe-arm-wince" in start
    assert "a.dll." in tool("objdump", "-s", "--section", ".idata$6", "liba.dll.a")
    assert re.search(r"\d .debug_info +0(.|\n)* maybe\n", tool("objdump", "-x", "a.o"))
    assert "llvm-objdump" in attempt(f"{tool.folder}/objdump", "-d", "a.o").out


@pytest.mark.parametrize("form", ["gnu", "coff"])
def test_what_is_stripped_still_links_and_runs(tool, form):
    call("llvm-ar-19", "rcs", f"--format={form}", "libb.a", "main.o", "a.o")
    before = {name: os.path.getsize(name) for name in ("libb.a", "a.dll", "main.exe")}
    symbols = call("llvm-nm-19", "-g", "--print-armap", "libb.a")

    tool("strip", "--strip-debug", "libb.a", "a.dll", "liba.dll.a")
    tool("strip", "main")

    assert all(os.path.getsize(name) < size for name, size in before.items())
    assert call("llvm-nm-19", "-g", "--print-armap", "libb.a") == symbols
    assert " T maybe" in call("llvm-nm-19", "a.dll") and call("llvm-nm-19", "main.exe") == ""
    assert ".debug" not in call("llvm-readobj-19", "--sections", "a.dll", "main.exe")
    assert os.access("main.exe", os.X_OK)
    tool("cc", "libb.a", "-o", "static.exe")
    for program in ("main.exe", "static.exe"):
        assert woa("run", program, code=42).out.strip() == "called"


def test_damage_gives_an_error_and_changes_nothing(tool, tmp_path, capsysbinary):
    chance, damaged, refused = random.Random(3), tmp_path / "damaged", 0
    originals = [(tmp_path / name).read_bytes() for name in ("a.o", "liba.a", "liba.dll.a")]
    originals += [pe_bytes("arm64", ["z.dll"], exports=["f"]), (tmp_path / "a.dll").read_bytes()]
    for _ in range(200):
        data = bytearray(chance.choice(originals))
        data[chance.randrange(400)] = chance.randrange(256)
        data = data[: chance.choice([None, chance.randrange(len(data))])]
        damaged.write_bytes(data)
        run_tool("nm", "", [str(damaged)])
        run_tool("objdump", "", ["-x", str(damaged)])
        if run_tool("strip", "", [str(damaged)]):
            refused += 1
            assert damaged.read_bytes() == data
    assert refused > 50
    assert b"damaged: " in capsysbinary.readouterr().err
