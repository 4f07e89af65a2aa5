"""Published source archives are cross-built, and their own tests run on ARM64 Python 3.14.

A test that fails is run again on the project's own wheel, which MSVC built. If it fails there too,
the fault is not in woa's build. Give pytest -rP to see the counts.
"""

import re
import shutil
import zipfile
from dataclasses import dataclass

import pytest

from tests.support.arm64_python import arm64_python, path_with_linux_python
from tests.support.cache import cached, call, published_wheel
from tests.support.cli import woa
from tests.support.debian_sources import upstream_tarball
from tests.support.wheelhouse import published_sdist, write_project
from woa.system.files import sha256_of

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("shared_home")]

# Rewriting assertions and capturing in files are slow on the emulator.
PYTEST = "-q -rfE --tb=line --assert=plain --capture=sys -p no:cacheprovider"
LIBRARIES = {
    "libyaml": '[cmake]\noptions = ["-DBUILD_SHARED_LIBS=ON", "-DBUILD_TESTING=OFF"]',
    "libffi": "[autotools]",
}


@dataclass(frozen=True)
class Case:
    """`tests` are pytest's arguments in a copy of `folders`. At least `passes` of them pass."""

    release: str
    folders: str
    tests: str
    passes: int
    library: str = ""
    requires: str = ""


# These compare libyaml's scanner, parser and emitter with PyYAML's own.
PYYAML = "tests/legacy_tests/test_yaml_ext.py -k test_c_"
# The tests of cffi's extension itself. Most of its others compile C on the device.
CFFI = "src/c/test_c.py testing/cffi1/test_ffi_obj.py"
# psutil's other files mostly start children, or compare with WMI.
PSUTIL = """tests/test_system.py tests/test_misc.py tests/test_contracts.py
    --deselect=tests/test_system.py::TestProcessAPIs::test_pid_exists_2"""
# Without the files that start children or many threads.
_GREENLET = "generator generator_nested throw weakref tracing contextvars extension_interface"
_GREENLET += " stack_saved gc"
GREENLET = "--pyargs " + " ".join(f"greenlet.tests.test_{name}" for name in _GREENLET.split())
CASES = [
    Case("pyyaml==6.0.5", "tests", PYYAML, 261, library="libyaml"),
    Case("cffi==2.1.1", "src/c testing", CFFI, 261, library="libffi"),
    Case("greenlet==3.5.6", "", GREENLET, 52, requires="psutil objgraph"),
    Case("zstandard==0.26.0", "tests", "tests", 251),
    Case("psutil==7.2.2", "tests scripts", PSUTIL, 110),
]


def library(name):
    def build(folder):
        tarball, builder = upstream_tarball(name), LIBRARIES[name]
        recipe = (
            f'[sources.main]\narchive = "{tarball}"\nsha256 = "{sha256_of(tarball)}"\n{builder}'
        )
        woa("build", write_project(folder / name, {"woa.toml": recipe}), "-o", folder / "installed")
        woa("clean", folder / name)

    return cached(f"ecosystem-{name}", build) / "installed"


def run_tests(case, wheel, folder, tests):
    """pytest's last line, and the tests that failed."""
    packages = [f"--with={it}" for it in (wheel, "pytest", *case.requires.split())]
    python = ["python", "--python-root", arm64_python(), "--device=emulator", *packages]
    # greenlet would repeat each test, and count all objects each time.
    python.append("--env=GREENLET_SKIP_LEAKCHECKS=1")
    arguments = ["-m", "pytest", *PYTEST.split(), *tests]
    env = {"PATH": path_with_linux_python()}
    result = woa(*python, "--", *arguments, cwd=folder, env=env, code=None)
    (folder.parent / f"{wheel.parent.name}.log").write_text(result.out + result.err)
    assert result.code in (0, 1), result.out[-4000:] + result.err[-4000:]
    failed = re.findall(r"(?m)^(?:FAILED|ERROR) (.+?)(?: - .*)?$", result.out)
    return result.out.splitlines()[-1], set(failed)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.release.partition("=")[0])
def test_it_passes_what_its_published_wheel_passes(tmp_path, case):
    sdist, out = published_sdist(case.release), tmp_path / "out"
    options = ["--library", library(case.library)] if case.library else []
    woa("wheelhouse", sdist, "--python-root", arm64_python(), *options, "-o", out)
    stem = sdist.name.removesuffix(".tar.gz")
    (wheel,) = out.glob(f"{stem}-*-win_arm64.whl")
    dlls = [name for name in zipfile.ZipFile(wheel).namelist() if name.endswith(".dll")]
    assert len(dlls) == bool(case.library)

    # Only the tests are copied, so that they import the installed wheel.
    call("tar", "-xf", sdist, "-C", tmp_path)
    folder = write_project(tmp_path / "run", {"pytest.ini": ""})
    for name in case.folders.split():
        shutil.copytree(tmp_path / stem / name, folder / name)
    summary, failed = run_tests(case, wheel, folder, case.tests.split())
    print(case.release, summary, *sorted(failed), sep="\n")
    if failed:
        published = published_wheel(case.release, "win_arm64", "3.14")
        ours_alone = failed - run_tests(case, published, folder, sorted(failed))[1]
        # Some tests give a child a few seconds to start, which a busy emulator can miss.
        assert not (ours_alone and run_tests(case, wheel, folder, sorted(ours_alone))[1])
    assert int(re.search(r"(\d+) passed", summary)[1]) >= case.passes
