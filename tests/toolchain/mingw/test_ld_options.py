import random
import re
import shlex

import pytest

from tests.support.cross import attempt
from tests.support.microsoft_sdk import LLVM
from woa.errors import UsageError
from woa.toolchain.mingw.ld_options import LinkInput, read_link
from woa.toolchain.mingw.response_files import split_words

# Each gives lld-link a setting that the others do not.
LINES = [
    "-o app.exe --subsystem windows --major-subsystem-version 6 --minor-subsystem-version=2",
    "--shared -e Start --out-implib=liba.dll.a --output-def a.def --export-all-symbols",
    "--stack 4096 --heap=8192 --image-base 0x100000 --file-alignment=512 --section-alignment 4096",
    "--major-os-version 10 --major-subsystem-version 10 --subsystem console -Map a.map",
    "--gc-sections --icf=all --allow-multiple-definition --fatal-warnings --verbose",
    "--require-defined=a -u b --wrap c --delayload d.dll --exclude-symbols e --Xlink=-foo",
    "--disable-dynamicbase --disable-nxcompat --disable-high-entropy-va --disable-tsaware",
    "--disable-auto-import --disable-runtime-pseudo-reloc --no-demangle --kill-at --appcontainer",
    "--pdb=a.pdb -plugin-opt=O3 --threads=2 --error-limit=3 --thinlto-cache-dir=x --no-seh",
    "-S --guard-cf --no-insert-timestamp",
    "--build-id -plugin-opt=mcpu=cortex-a76 -plugin-opt=dwo_dir=x",
    "--guard-cf --no-guard-longjmp",
]


@pytest.mark.slow
@pytest.mark.parametrize("line", LINES)
def test_llvms_own_driver_says_the_same(line):
    said = attempt(LLVM / "ld.lld", "-m", "i386pep", "-###", *line.split(), "a.o").out
    theirs = set(said.split())
    ours = set(read_link(line.split()).options) - set(read_link([]).options)
    assert ours
    assert ours <= theirs, said


def test_libraries_keep_the_mode_that_they_were_named_in():
    line = "a.o -L x -Ly -Bstatic -lz -Bdynamic -whole-archive b.a -l c --no-whole-archive -l:d.lib"
    link = read_link(line.split())
    assert link.folders == ["x", "y"]
    assert link.inputs == [
        LinkInput("a.o"),
        LinkInput("z", searched=True, static=True),
        LinkInput("b.a", whole=True),
        LinkInput("c", searched=True, whole=True),
        LinkInput(":d.lib", searched=True),
    ]


def test_options_for_elf_change_nothing():
    line = "--as-needed -rpath /x -soname=a -O1 --start-group --end-group"
    assert read_link(line.split()) == read_link([])


def test_stripping_everything_wins_in_any_order():
    assert read_link(["-s", "-S"]).options[-1] == "-debug:none"


@pytest.mark.parametrize(
    "line",
    [
        "-o",
        "--nonsense",
        "--shared=1",
        "-z relro",
        "-",
        "--icf=x",
        "--build-id=0x1",
        "-plugin-opt=x",
    ],
)
def test_what_cannot_be_said_is_refused(line):
    with pytest.raises(UsageError, match=line.split()[0]):
        read_link(line.split())


def test_response_files_nest_but_not_for_ever(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "outer").write_text("\ufeff'a b.o'\r\n@inner\r\n", "utf-8")
    (tmp_path / "inner").write_text(r'c\ d.o "C:\\e.o"')
    assert [each.name for each in read_link(["@outer"]).inputs] == ["a b.o", "c d.o", r"C:\e.o"]
    (tmp_path / "inner").write_text("@outer")
    with pytest.raises(UsageError, match="includes itself"):
        read_link(["@outer"])


def test_any_words_survive_a_response_file():
    chance = random.Random(1)
    styles = (
        lambda word: '"' + re.sub(r'["\\]', r"\\\g<0>", word) + '"',
        lambda word: re.sub(r"(?s)\W", r"\\\g<0>", word) or '""',
        lambda word: shlex.quote(word.replace("\\", "\\\\")),
    )
    for _ in range(500):
        words = ["".join(chance.choices("a é\u00a0'\"\\\n$", k=chance.randrange(6))) for _ in "123"]
        assert split_words("\n".join(chance.choice(styles)(word) for word in words)) == words
