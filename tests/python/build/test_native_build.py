"""A Host that says Windows on Arm, with this machine's Python and real pip as its python.exe."""

import os
import shlex
import sys
from dataclasses import replace

import pytest

from tests.support.pe import pe_bytes
from tests.support.wheelhouse import fill, isolate_pip, make_wheel, origins, sdist_giving
from woa.system.files import write_file
from woa.system.host import this_host

pytestmark = pytest.mark.slow
ARM = "cp310-cp310-win_arm64"


@pytest.fixture
def build(tmp_path, monkeypatch):
    isolate_pip(monkeypatch)
    script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n'
    write_file(tmp_path / "python/python.exe", script, executable=True)

    def build(script="", machine="arm64", tag=ARM, **options):
        files = {"lib/_fast.pyd": pe_bytes(machine, ["python310.dll"])} if machine else None
        wheel = make_wheel(tmp_path / "made", "lib", tag=tag, files=files)
        sdist_giving(tmp_path / "links", wheel, script)
        return fill(
            tmp_path / "out",
            "lib",
            host=replace(this_host(), os="windows", arch="arm64"),
            python="3.10",
            python_root=tmp_path / "python",
            find_links=[tmp_path / "links"],
            **options,
        )

    return build


def test_from_source_replaces_wheels_and_builds_in_the_given_environment(tmp_path, build):
    fill(tmp_path / "out", make_wheel(tmp_path / "earlier", "lib"))
    make_wheel(tmp_path / "links", "lib", tag=ARM)
    env = {"PATH": os.environ["PATH"], "VSCMD_ARG_TGT_ARCH": "arm64"}
    script = "import os; assert os.environ['VSCMD_ARG_TGT_ARCH'] == 'arm64'"
    outcome = build(script, from_source=["Lib"], native_env=env)
    assert origins(outcome) == {"lib 1.0": "built-natively"}
    assert list((tmp_path / "out").iterdir()) == [outcome.wheels[0].path]


def test_a_silent_fallback_is_a_failure(tmp_path, build):
    said = "building 'lib._fast' extension\nerror: Microsoft Visual C++ 14.0 or greater is required"
    (failure,) = build(f"print({said!r})", None, "py3-none-any", logs=tmp_path / "logs").failures
    assert "without lib._fast" in failure.first_error
    assert "Visual C++ 14.0" in failure.first_error
    assert failure.log.parent == tmp_path / "logs"


def test_so_is_a_fallback_after_a_trial_compile(build):
    said = "probe.c(3): fatal error C1083: Cannot open include file: 'zlib.h'"
    (failure,) = build(f"print({said!r})", None, "py3-none-any").failures
    assert "C1083" in failure.first_error


def test_each_wheel_is_audited(tmp_path, build):
    (failure,) = build(machine="x64").failures
    assert "fails its audit" in failure.first_error
    assert not list((tmp_path / "out").iterdir())
