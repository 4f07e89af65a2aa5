"""One table of endings: each tool's verdicts under woa, beside those that it gives natively."""

import json
import re
import secrets
import shlex
import shutil
import signal
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import mesonbuild
import pytest

from tests.support.cache import SHARED_HOME, ZIG_CACHE, call
from tests.support.cli import woa
from tests.support.cross import attempt, bazel_server
from tests.support.probes import processes_with, soon, start_woa
from tests.support.recordings import statuses
from woa.system.files import write_file
from woa.toolchain.export.bazel import stub_rule_files, stub_rule_flags

pytestmark = pytest.mark.slow
SOURCE = Path(__file__).with_name("ends.c")
MESON = [sys.executable, "-m", "mesonbuild.mesonmain"]
# The same Meson on both sides.
MESON_RECIPE = f"tools.meson.path = '{Path(mesonbuild.__file__).parents[1]}'\n[meson]\n"
GTEST = ("[==========] 5 tests from 1 test suite ran.", "[  PASSED  ] 5 tests.")
# Linux keeps an exit code's low byte. On Windows these are failures like any other.
WIDE = ("256", "333", "355")
# These never run, so they fail even where Linux takes its loader's 127 for an expected failure.
UNSTARTED = ("lacks", "foreign")


@dataclass(frozen=True)
class Row:
    """A test. `way` is an argument of ends.c, or the name of a program that cannot start."""

    name: str
    way: str
    lines: tuple[str, ...] = ()
    should_fail: bool = False
    properties: str = ""
    is_tap: bool = False


def both_ways(*rows):
    return [*rows, *(replace(r, name=f"x_{r.name}", should_fail=True) for r in rows)]


WAYS = ("0", "1", "3", "77", "99", "-1", *WIDE, "fault", "trap", "abort", *UNSTARTED)
ENDINGS = [
    *both_ways(*(Row(f"e{way}", way, ("said",)) for way in WAYS)),
    Row("gtest", "0", GTEST),
]
TAG = f"tag{secrets.token_hex()}"
HANGS = both_ways(Row("hang", "hang", (TAG,)))
PATTERNS = [
    Row(f"{kind}_{way}", way, ("said",), properties=properties)
    for kind, properties, ways in [
        ("pass", r'PASS_REGULAR_EXPRESSION "^said\n"', ("1", "fault", "abort")),
        ("other", "PASS_REGULAR_EXPRESSION other", ("0",)),
        ("any", "PASS_REGULAR_EXPRESSION error", UNSTARTED),
        ("fail", "FAIL_REGULAR_EXPRESSION said", ("0",)),
        ("skip", "SKIP_REGULAR_EXPRESSION said", ("1", "fault")),
        ("code", "SKIP_RETURN_CODE 77", ("1", "77", "333")),
        ("five", "SKIP_RETURN_CODE 5", ("fault",)),
    ]
    for way in ways
]
TAP = [
    Row(f"tap_{name}", way, lines, is_tap=True)
    for name, way, lines in [
        ("ok", "0", ("1..2", "ok 1", "ok 2 # SKIP")),
        ("not_ok", "0", ("1..2", "ok 1", "not ok 2")),
        ("todo", "0", ("1..1", "not ok 1 # TODO")),
        ("skip", "0", ("1..0",)),
        ("short", "0", ("1..2", "ok 1")),
        ("bail", "0", ("1..1", "ok 1", "Bail out!")),
        ("1", "1", ("1..1", "ok 1")),
        ("256", "256", ("1..1", "ok 1")),
        ("fault", "fault", ("1..1", "ok 1")),
    ]
]


@pytest.fixture(scope="module")
def unstartable(tmp_path_factory):
    """Programs whose library is gone, and a Windows program for another machine."""
    folder = tmp_path_factory.mktemp("unstartable")
    write_file(folder / "gone.c", "int gone(void) { return 0; }")
    write_file(folder / "lacks.c", "int gone(void); int main(void) { return gone(); }")
    env = {"WOA_HOME": SHARED_HOME, "ZIG_GLOBAL_CACHE_DIR": ZIG_CACHE}
    library = ["-shared", "gone.c", "-o", "gone.dll", "-Wl,--out-implib,gone.dll.a"]
    woa("cc", *library, cwd=folder, env=env)
    woa("cc", "lacks.c", "gone.dll.a", "-o", "lacks.exe", cwd=folder, env=env)
    call("gcc", "-shared", "gone.c", "-o", "libgone.so", cwd=folder)
    call("gcc", "lacks.c", "-L.", "-lgone", "-o", "lacks.elf", cwd=folder)
    for name in ("gone.dll", "libgone.so"):
        (folder / name).unlink()
    x64 = (folder / "lacks.exe").read_bytes().replace(b"PE\0\0\x64\xaa", b"PE\0\0\x64\x86", 1)
    write_file(folder / "foreign.exe", x64, executable=True)
    (folder / "lacks.exe").chmod(0o755)
    shutil.copy(folder / "lacks.elf", folder / "foreign.elf")
    return folder


@pytest.fixture
def tree(tmp_path, shared_home, unstartable, monkeypatch):
    folder = shutil.copytree(unstartable, tmp_path / "tree")
    shutil.copy(SOURCE, folder)
    monkeypatch.chdir(folder)
    yield folder
    woa("clean", folder)


def compare(rows, report, native):
    """Asserts that woa's verdicts are the `native` ones, but for what Linux cannot show."""
    assert native.keys() == {row.name for row in rows}
    expected = {}
    for row in rows:
        like = row.name.replace(row.way, "1") if row.way in WIDE else row.name
        expected[row.name] = "failed" if row.way in UNSTARTED else native[like]
    tests = {re.split("[:/]", test["label"])[-1]: test for test in report["tests"]}
    assert {name: test["status"] for name, test in tests.items()} == expected
    assert report["problem"] is None
    assert "access violation" in tests["efault"]["first_error"]
    assert "abort()" in tests["eabort"]["first_error"]
    assert b"said\r\n" in Path(tests["e1"]["log"]).read_bytes()
    assert report["cases"] == tests["gtest"]["cases"] == {"passed": 5, "failed": 0, "skipped": 0}
    return tests


def run_woa(*arguments, code=1):
    return woa("test", "--offline", "--json", *arguments, code=code).json


def test_ctest(tree, tmp_path):
    rows = [*ENDINGS, *HANGS, *PATTERNS]
    lines = [
        "cmake_minimum_required(VERSION 3.21)\nproject(ends C)\nenable_testing()",
        "add_executable(ends ends.c)\nset(kind elf)\nif(WIN32)\nset(kind exe)\nendif()",
    ]
    for row in rows:
        program = f"{tree}/{row.way}.${{kind}}" if row.way in UNSTARTED else "ends"
        lines.append(f"add_test(NAME {row.name} COMMAND {program} {row.way} ")
        lines[-1] += " ".join(map(json.dumps, row.lines)) + ")"
        limit = "" if row.way == "hang" else "TIMEOUT 300"
        properties = f"WILL_FAIL {row.should_fail} {limit} {row.properties}"
        lines.append(f"set_tests_properties({row.name} PROPERTIES {properties})")
    scripts = {
        # 5 is the low byte of an access violation.
        "low_byte": '"$0" fault; test $? = 5',
        "line_ends": 'printf "a\\\\r\\\\n"; exit 1',
        "killed": "kill -SEGV $$",
    }
    for name, script in scripts.items():
        lines.append(f"add_test(NAME {name} COMMAND sh -c [[{script}]] $<TARGET_FILE:ends>)")
        lines.append(f"set_tests_properties({name} PROPERTIES TIMEOUT 300)")
    lines.append("set_tests_properties(killed PROPERTIES WILL_FAIL ON)")
    rows += [Row(name, "script") for name in scripts]
    write_file(tree / "CMakeLists.txt", "\n".join(lines))
    write_file(tree / "woa.toml", "[cmake]\n[test]\ntimeout = 1\n")

    call("cmake", "-S", tree, "-B", tmp_path / "native", "-G", "Ninja")
    call("ninja", "-C", tmp_path / "native")
    said = attempt("ctest", "--timeout", 1, cwd=tmp_path / "native").out
    words = {"Passed": "passed", "Skipped": "skipped", "Timeout": "timed-out"}
    ended = re.findall(r"Test +#\d+: (\S+) \.+[* ]*(\w+)", said)
    tests = compare(rows, run_woa(), {name: words.get(word, "failed") for name, word in ended})
    assert "gone.dll" in tests["x_elacks"]["first_error"]
    assert Path(tests["line_ends"]["log"]).read_bytes() == b"a\r\n"

    # With a filter, CTest numbers the tests in two ways.
    write_file(tree / "woa.toml", '[cmake]\n[test]\nflags = ["-R", "^x_e[01]$"]\n')
    assert statuses(run_woa("--failed")) == {"x_e0": "failed"}

    flags = '["-R", "^e[013]$", "--stop-on-failure"]'
    write_file(tree / "woa.toml", f"[cmake]\n[test]\nflags = {flags}\n")
    report = run_woa("--write-baseline", tmp_path / "known.toml")
    assert report["problem"]["message"] == "some tests did not get to run"


def test_meson(tree, tmp_path):
    rows = [*ENDINGS, *HANGS, *TAP]
    lines = [
        "project('ends', 'c')\nends = executable('ends', 'ends.c')",
        "kind = meson.is_cross_build() ? '.pe' : '.elf'",
    ]
    for row in rows:
        program = f"find_program('{row.way}' + kind)" if row.way in UNSTARTED else "ends"
        lines.append(
            f"test('{row.name}', {program}, args: {[row.way, *row.lines]}, "
            f"should_fail: {json.dumps(row.should_fail)}, "
            f"timeout: {30 if row.way == 'hang' else 9000}, "
            f"protocol: '{'tap' if row.is_tap else 'exitcode'}')"
        )
    for name in UNSTARTED:  # Meson would give a file named .exe to Mono.
        shutil.copy(tree / f"{name}.exe", tree / f"{name}.pe")
    write_file(tree / "meson.build", "\n".join(lines))
    write_file(tree / "woa.toml", f"{MESON_RECIPE}[test]\ntimeout = 1\n")

    call(*MESON, "setup", tmp_path / "native", tree)
    attempt(*MESON, "test", "-C", tmp_path / "native", "-t", 1 / 30)
    words = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped", "TIMEOUT": "timed-out"}
    log = (tmp_path / "native/meson-logs/testlog.json").read_text().splitlines()
    native = {
        entry["name"].rpartition(":")[2]: words.get(entry["result"], "failed")
        for entry in map(json.loads, log)
    }
    compare(rows, run_woa(), native)


@pytest.mark.extended
def test_meson_cannot_start_a_test(tree):
    """Meson then gives up on all of them, and may never exit."""
    write_file(tree / "script", "#!/bin/sh\n", executable=True)
    lines = [f"test('t{n}', find_program('sleep'), args: '0.1')" for n in range(6)]
    lines.insert(2, "test('nowhere', find_program('script'), workdir: '/no/such/folder')")
    write_file(tree / "meson.build", "\n".join(["project('ends')", *lines]))
    write_file(tree / "woa.toml", MESON_RECIPE)
    report = run_woa("-j2", "--write-baseline", "known.toml")
    log = (report.get("problem") or report["error"])["log"]
    assert "/no/such/folder" in Path(log).read_text() and not (tree / "known.toml").exists()


@pytest.mark.extended
def test_automake(tree, tmp_path):
    rows = [*ENDINGS, *TAP]
    files = {}
    for row in [*rows, *HANGS]:
        program = f"{tree}/{row.way}.$KIND" if row.way in UNSTARTED else "./ends"
        files[row] = f"{row.name}.{'tap' if row.is_tap else 'test'}"
        script = f"#!/bin/sh\nexec {program} {shlex.join([row.way, *row.lines])}\n"
        write_file(tree / files[row], script, executable=True)
    write_file(tree / "hides.test", f"#!/bin/sh\n! {tree}/foreign.exe\n", executable=True)
    write_file(
        tree / "configure.ac",
        "AC_INIT([ends], [1])\nAM_INIT_AUTOMAKE([foreign no-dependencies])\nAC_PROG_CC\n"
        "AC_REQUIRE_AUX_FILE([tap-driver.sh])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
    )
    write_file(
        tree / "Makefile.am",
        "noinst_PROGRAMS = ends\nends_SOURCES = ends.c\nTEST_EXTENSIONS = .test .tap\n"
        "TAP_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/tap-driver.sh\n"
        "TESTS_ENVIRONMENT = KIND=exe; test -n '$(EXEEXT)' || KIND=elf; export KIND;\n"
        f"TESTS = {' '.join(files[row] for row in rows)}\n"
        f"XFAIL_TESTS = {' '.join(file for row, file in files.items() if row.should_fail)}\n"
        "check-local:\n\t$(OWN_CHECK)\n",
    )
    write_file(tree / "woa.toml", "[autotools]\n")
    call("autoreconf", "-i")

    (tmp_path / "native").mkdir()
    call(tree / "configure", cwd=tmp_path / "native")
    attempt("make", "check", cwd=tmp_path / "native")
    words = {"PASS": "passed", "XFAIL": "passed", "SKIP": "skipped"}
    native = {
        file.stem: words.get(
            re.findall(r":global-test-result: (\w+)", file.read_text())[0], "failed"
        )
        for file in (tmp_path / "native").glob("*.trs")
    }
    compare(rows, run_woa(), native)

    def with_flags(*flags, timeout=2):
        settings = f"flags = {json.dumps(flags)}\ntimeout = {timeout}"
        write_file(tree / "woa.toml", f"[autotools]\n[test]\n{settings}\n")
        return run_woa()

    # Automake has no limit of its own, so these have no native verdict.
    report = with_flags("TESTS=hang.test x_hang.test")
    assert statuses(report) == {"hang": "timed-out", "x_hang": "timed-out"}
    assert report["problem"] is None
    report = with_flags("TESTS=", "OWN_CHECK=while echo waiting; do sleep 1; done")
    assert statuses(report) == {"make check": "timed-out"}
    write_file(tree / "woa.toml", '[autotools]\n[test]\nflags = ["TESTS=hang.test"]\n')
    with start_woa("test", "--offline") as run:
        assert soon(lambda: processes_with(TAG), 300)
        run.send_signal(signal.SIGINT)
        run.communicate()
    assert run.returncode == 130 and soon(lambda: not processes_with(TAG), 20)
    report = with_flags("TESTS=hides.test", timeout=300)
    assert "wrong architecture" in report["problem"]["message"]


@pytest.mark.long
def test_bazel(tree, tmp_path):
    rows = [row for row in [*ENDINGS, *HANGS] if not row.should_fail and row.way != "foreign"]

    def write_build(rule, ends, lacks):
        lines = ['cc_library(name = "ends", srcs = ["ends.c"], alwayslink = True)'] * (rule == "cc")
        for row in rows:
            arguments = json.dumps([row.way, *map(shlex.quote, row.lines)])
            lines.append(
                f'{rule}_test(name = "{row.name}", args = {arguments}, '
                f'timeout = "{"short" if row.way == "hang" else "long"}", '
                f"{lacks if row.way == 'lacks' else ends})"
            )
        write_file(tree / "BUILD", "\n".join(lines))

    limits = "--test_timeout=3,300,300,300"
    write_file(tree / "WORKSPACE", "")
    write_file(tmp_path / "bazelrc", "")
    for name, text in stub_rule_files().items():
        write_file(tmp_path / "stubs" / name, text)
    call("gcc", "ends.c", "-o", "ends.elf")
    write_build("sh", 'srcs = ["ends.elf"]', 'srcs = ["lacks.elf"]')
    with bazel_server(4, tree, tmp_path / "native") as bazel:
        options = [limits, "--symlink_prefix=/", *stub_rule_flags(tmp_path / "stubs", 4)]
        said = bazel(tmp_path / "bazelrc", "test", *options, "//...").out
    words = {"PASSED": "passed", "TIMEOUT": "timed-out", "FAILED": "failed"}
    native = {name: words[word] for name, word in re.findall(r"(?m)^//:(\S+) +([A-Z]+) in", said)}
    assert native, said

    write_build("cc", 'deps = [":ends"]', f'srcs = ["lacks.c"], linkopts = ["{tree}/gone.dll.a"]')
    write_file(
        tree / "woa.toml",
        'bazel = { targets = ["//:ends"], stub-rules = true }\n'
        f'test = {{ targets = ["//..."], flags = ["{limits}"] }}\n',
    )
    compare(rows, run_woa(), native)


def test_commands(tree):
    ways = ["0", "1", "77", "256", "fault", "abort"]
    commands = [["ends.exe", way, "said"] for way in ways]
    commands += [["lacks.exe"], ["foreign.exe"], ["sh", "-c", "! ./foreign.exe"]]

    def with_commands(commands, timeout):
        write_file(
            tree / "woa.toml",
            '[toolchain]\n[build]\ncommands = [["{cc}", "ends.c", "-o", "ends.exe"]]\n'
            f"[test]\ncommands = {json.dumps(commands)}\ntimeout = {timeout}\n",
        )
        return run_woa()

    tests = with_commands(commands, 300)["tests"]
    assert [test["status"] for test in tests] == ["passed"] + ["failed"] * 8
    assert b"said\r\n" in Path(tests[1]["log"]).read_bytes()
    report = with_commands([["ends.exe", "hang"], ["sleep", "999"]], 1)
    assert set(statuses(report).values()) == {"timed-out"}
