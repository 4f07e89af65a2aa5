"""How environments are made and kept. No Windows program runs here."""

import os
import sys
import time
from pathlib import Path

import pytest

from tests.support.cli import woa_here
from tests.support.pinned import Notes, write_pins
from tests.support.wheelhouse import isolate_pip, make_wheel, write_index
from woa.errors import WoaError
from woa.python.context import PythonContext
from woa.python.env.base import BasePython
from woa.python.env.cache import cache_path
from woa.python.env.environment import Packages, kept_environment
from woa.python.interpreter import choose_interpreter, pinned_interpreters
from woa.store.pins import load_pins
from woa.system.host import this_host

VERSION = "{}.{}.0".format(*sys.version_info)


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """A function that gives the site-packages of an environment on an empty interpreter."""
    isolate_pip(monkeypatch)
    monkeypatch.chdir(tmp_path)
    root = tmp_path / "base"
    (root / "include").mkdir(parents=True)
    dll = "python{}{}.dll".format(*sys.version_info)
    for name in ("python.exe", dll, "include/Python.h", "include/patchlevel.h"):
        (root / name).touch()
    context = PythonContext(this_host(), load_pins(), Notes(), offline=True)
    base, device = BasePython(root, VERSION, "arm64", None), context.open_device("emulator")

    def make(*requirements, files=(), links=(), refresh=False):
        packages = Packages(requirements, list(map(Path, files)), list(map(Path, links)))
        return kept_environment(base, packages, device, context, refresh) / "Lib/site-packages"

    return make


def wheel_saying(folder, text, version="1.0"):
    return make_wheel(Path(folder), "said", version, files={"said.py": f"text = {text!r}"})


def test_an_environment_is_compiled_and_kept_until_refreshed(environment, monkeypatch, tmp_path):
    wheel_saying("index", "old")
    write_index(tmp_path / "index")
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "index/simple").as_uri())
    site = environment("said")
    assert len(list(site.glob("__pycache__/said.*.pyc"))) == 1
    wheel_saying("index", "new", "2.0")
    write_index(tmp_path / "index")
    assert environment("said") == site
    assert "new" in (environment("said", refresh=True) / "said.py").read_text()
    assert "new" in (environment("said") / "said.py").read_text()


@pytest.mark.parametrize(
    "given",
    ["wheel", "address", "find-links", "file", "nested file", "file in UTF-16", "file's links"],
)
def test_a_rebuilt_wheel_is_never_stale(given, environment, tmp_path):
    wheel = wheel_saying("my wheels", "first").absolute()
    Path("outer.txt").write_text("-r inner.txt  # more\n")
    line = (
        "--find-links 'my wheels'\nsaid" if given == "file's links" else f"./my wheels/{wheel.name}"
    )
    Path("inner.txt").write_text(line, "utf-16" if "UTF-16" in given else "utf-8")

    def text():
        match given:
            case "wheel":
                site = environment(f"my wheels/{wheel.name}")
            case "address":
                site = environment(f"said @ {wheel.as_uri()}")
            case "find-links":
                site = environment("said", links=["my wheels"])
            case _:
                site = environment(files=["outer.txt" if "nested" in given else "inner.txt"])
        return (site / "said.py").read_text()

    assert "first" in text()
    wheel_saying("my wheels", "second")
    assert "second" in text()


def test_a_damaged_environment_is_made_again(environment):
    wheel = str(wheel_saying(".", "x"))
    program = environment(wheel).parents[1] / "Scripts/python.exe"
    program.unlink()
    environment(wheel)
    assert program.is_file()


def test_only_what_has_gone_unused_for_a_month_is_deleted(environment):
    wheels = [str(wheel_saying(name, name)) for name in "abc"]
    unused, used = environment(wheels[0]), environment(wheels[1])
    long_ago = time.time() - 31 * 24 * 3600
    for entry in cache_path(this_host().home, "").iterdir():
        os.utime(entry, (long_ago, long_ago))
    environment(wheels[1])
    environment(wheels[2])
    assert used.is_dir() and not unused.exists()


def test_a_wheel_cannot_write_outside_its_environment(environment, home):
    wheel = make_wheel(Path(), "wild", files={"../../../escaped.py": ""})
    with pytest.raises(WoaError):
        environment(str(wheel))
    assert not list(home.rglob("escaped.py")) and not list(home.glob("python/1/env-*"))


def test_the_pins_run_from_3_10_to_3_15_and_3_14_is_the_default():
    pins = load_pins()
    minors = [
        it.version.rpartition(".")[0] + "t" * ("t" in it.version)
        for it in pinned_interpreters(pins)
    ]
    assert minors == ["3.10", "3.11", "3.12", "3.13", "3.13t", "3.14", "3.14t", "3.15", "3.15t"]
    assert choose_interpreter(None, None, pins).version == "3.14.7"
    assert choose_interpreter("3.13T", None, pins).source.name == "python-nogil"


def test_woas_own_pins_alone_bring_a_python_to_compile_with(tmp_path):
    own = {"name": "python", "version": "3.14.1", "platform": "windows-arm64", "urls": ["a.zip"]}
    pins = load_pins(write_pins(tmp_path / "pins.toml", own))
    context = PythonContext(this_host(), pins, Notes())
    assert context.bytecode_pin(choose_interpreter("3.14", None, pins)) is None
    assert context.bytecode_pin(choose_interpreter("3.14t", None, pins)).version == "3.14.7"
    assert context.bytecode_pin(choose_interpreter("3.12", None, pins)).version == "3.12.14"


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--python", "2.7"], "not a version"),
        (["--python", "3.9"], "3.14.7t"),
        (["--python-root", "absent"], "no python.exe"),
        (["--device", "phone"], "unknown device"),
        (["--env", "NAME"], "NAME=VALUE"),
        (["--timeout", "0"], "--timeout"),
        (["-m", "pytest"], "after --"),
        (["-r", "absent.txt"], "absent.txt"),
        (["--find-links", "absent"], "absent"),
    ],
)
def test_bad_usage_is_refused_before_any_work(arguments, says, home):
    assert says in woa_here("python", "--offline", *arguments, code=2).err
    assert not list(home.iterdir())
