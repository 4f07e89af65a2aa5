"""woa python, with real Windows CPythons."""

import json
import os
import shutil

import pytest

from tests.support.arm64_python import (
    arm64_python,
    arm64_python_pins,
    path_with_linux_python,
)
from tests.support.cli import woa
from tests.support.wheelhouse import make_wheel
from tests.support.wine import windows_path, windows_python, wine_woa

pytestmark = pytest.mark.slow

_TOOL = {
    "tool/__init__.py": "import sys\ndef main():\n    print('tool', sys.argv[1:])\n    return 7\n",
    "tool.pth": "import sys; sys.marked_by_pth = True\n",
    "tool-1.0.dist-info/entry_points.txt": "[console_scripts]\ntool = tool:main\n",
    "tool-1.0.data/data/share/tool.txt": "data",
}
_PROBE = """\
import json, multiprocessing, os, subprocess, sys, sysconfig
import tool

def run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    return [done.returncode, done.stdout.strip()]

if __name__ == "__main__":
    worker = multiprocessing.Process(target=tool.main)
    worker.start()
    worker.join()
    print(json.dumps({
        "platform": sysconfig.get_platform(),
        "is_venv": sys.prefix != sys.base_prefix and sys.prefix == os.environ["VIRTUAL_ENV"],
        "pth": sys.marked_by_pth,
        "data": open(os.path.join(sys.prefix, "share", "tool.txt")).read(),
        "script": run('tool "a b"', shell=True),
        "child": run([sys.executable, "-c", "import needed; print(needed.__name__)"]),
        "worker": worker.exitcode,
        "variables": {k: v for k, v in os.environ.items() if k.startswith(("PYTHON", "PIP_"))},
        "arguments": sys.argv[1:],
        "input": sys.stdin.read(),
    }, ensure_ascii=False))
    sys.exit(3)
"""
_WORDS = ["--json", 'a "b" & é', ""]


def probe(folder):
    """The arguments that run the probe in `folder`, with a package that needs another."""
    make_wheel(folder / "links", "needed")
    requires = ["needed; sys_platform == 'win32'", "absent; sys_platform == 'linux'"]
    wheel = make_wheel(folder, "tool", requires=requires, files=_TOOL)
    (folder / "probe.py").write_text(_PROBE)
    return ["--with", wheel.name, "--find-links", "links", "--offline", "--", "probe.py"]


def check_probe(outcome, platform, **more):
    found = json.loads(outcome.out.splitlines()[-1])
    expected = {
        "platform": platform,
        "is_venv": True,
        "pth": True,
        "data": "data",
        "script": [7, "tool ['a b']"],
        "child": [0, "needed"],
        "worker": 0,
    }
    assert {key: found[key] for key in expected | more} == expected | more


@pytest.mark.parametrize("device", ["emulator", pytest.param("ssh", marks=pytest.mark.extended)])
def test_an_environment_is_a_working_venv(device, arm64, tmp_path, request, monkeypatch):
    if device == "ssh":
        request.getfixturevalue("kit")
        monkeypatch.setenv("PATH", path_with_linux_python())
    hosts = {"PYTHONPATH": tmp_path / "none", "PYTHONDONTWRITEBYTECODE": 1, "PIP_RETRIES": 1}
    options = [*arm64, "--env", "PYTHONHASHSEED=1", *probe(tmp_path), *_WORDS]
    outcome = woa("python", *options, code=3, cwd=tmp_path, env=hosts, input="typé")
    variables = {"PYTHONHASHSEED": "1", "PYTHONIOENCODING": "utf-8"}
    check_probe(outcome, "win-arm64", variables=variables, arguments=_WORDS, input="typé")
    if device == "ssh":
        kit = request.getfixturevalue("kit")
        sent = kit.bytes_received()
        again = woa("python", *options[: options.index("--")], "--", "-V", cwd=tmp_path)
        assert again.out.strip() == "Python 3.14.7" and kit.bytes_received() == sent


@pytest.mark.extended
def test_the_local_device_under_wine(tmp_path):
    root = ["--python-root", windows_path(windows_python())]
    env = {"WOA_HOME": windows_path(tmp_path / "home")}
    (tmp_path / "hello.py").write_text(
        "import os, shutil, sys\n"
        "print(sys.prefix != sys.base_prefix, 'PYTHONPATH' in os.environ)\n"
        "print(os.path.samefile(shutil.which('python'), sys.executable))\n"
        "sys.exit(3)\n"
    )
    outcome = wine_woa("python", *root, "--device=local", "hello.py", cwd=tmp_path, env=env, code=3)
    assert outcome.out.split() == ["True", "False", "True"]


def test_a_pinned_python_is_unpacked_and_compiled_here(arm64):
    script = "import json, sys; print(sys.version_info[:3], open(json.__cached__, 'rb').read(8)[4])"
    outcome = woa("python", "--pins", arm64_python_pins(), "--offline", "--", "-c", script)
    # The guest would have written a .pyc with a time in it, whose flags are 0.
    assert outcome.out.strip() == "(3, 14, 7) 1"


def test_a_free_threaded_python_gets_its_own_wheels(arm64):
    script = "import sys, markupsafe._speedups as it; print(sys._is_gil_enabled(), it.__file__)"
    root = ["--python-root", arm64_python(free_threaded=True)]
    outcome = woa("python", *root, "--with", "markupsafe==3.0.3", "--", "-c", script)
    assert outcome.out.startswith("False ")
    assert outcome.out.strip().endswith("_speedups.cp314t-win_arm64.pyd")


def test_a_crash_is_named_and_a_hang_is_stopped(arm64):
    crash = woa("python", *arm64, "--", "-c", "import faulthandler as f; f._read_null()", code=None)
    assert crash.code and "STATUS_ACCESS_VIOLATION" in crash.err
    hang = woa("python", *arm64, "--timeout", 1, "--", "-c", "while True: pass", code=1)
    assert "timed out" in hang.err


def test_the_users_python_is_left_as_it_is_and_its_changes_count(arm64, tmp_path):
    root = tmp_path / "my python"
    shutil.copytree(arm64_python(), root, ignore=shutil.ignore_patterns("__pycache__", "*.pdb"))
    (root / "Lib/site-packages/private.py").touch()
    (root / "Lib/mine.py").write_text("print(1)")
    before = sorted(root.rglob("*"))
    script = "import importlib.util as it, mine; print(it.find_spec('private'))"
    # With no Python 3.14 on PATH, the guest writes the bytecode.
    command = ["python", "--python-root", root, "--", "-c", script]
    assert woa(*command, env={"PATH": os.defpath}).out.split() == ["1", "None"]
    (root / "Lib/mine.py").write_text("print(22)")
    assert woa(*command, env={"PATH": os.defpath}).out.split() == ["22", "None"]
    assert sorted(root.rglob("*")) == before
