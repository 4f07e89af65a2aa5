"""Cross-builds numpy 1.26.4 for Python 3.10, on ARM64 and x64, and tests the x64 twin under Wine.

    python -m tests.long.numpy_cross [FOLDER]

No ARM64 Python 3.10 can be had; numpy_on_emulator.py tests an ARM64 wheel itself, on 3.11.
This takes far too long for CI. Wheels and test reports that FOLDER already holds are kept, so
delete it after changing the patches or the toolchain. Exits 1 if the twin fails a test that numpy's
published wheel passes under the same Wine, or if the Keras model does not learn.
"""

import os
import subprocess
import sys
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from tests.support.cache import CACHE, SHARED_HOME, ZIG_CACHE, published_wheel, tensorflow_wheel
from tests.support.tensorflow import install_for_windows, train_under_wine
from tests.support.wine import windows_path, windows_python, wine_python
from woa.audit.wheel import audit_wheel
from woa.formats.pe import exports_of
from woa.python.build.cross.tagging import is_cross_built
from woa.system.files import remove, sha256_of

NUMPY = "numpy==1.26.4"
# The versions in numpy's test_requirements.txt.
TEST_TOOLS = ("pytest==7.4.0", "hypothesis==6.81.1", "pytz==2023.3.post1", "setuptools==59.2.0")
DROPPED = ("tensorflow-io-gcs-filesystem", "grpcio", "h5py", "libclang", "tensorboard")


def woa(*arguments, cwd=None):
    env = {"WOA_HOME": str(SHARED_HOME), "ZIG_GLOBAL_CACHE_DIR": str(ZIG_CACHE), **os.environ}
    argv = [sys.executable, "-m", "woa", *map(str, arguments)]
    subprocess.run(argv, env=env, cwd=cwd, check=True)


def build(platform, folder, root):
    """The wheel for the version of the Python in `root`."""
    out = folder / platform
    if not any(out.glob("numpy-*.whl")):
        target = ["--python-root", root, "--platform", platform]
        woa("wheelhouse", NUMPY, "--no-binary", "numpy", *target, "-o", out)
    (wheel,) = out.glob("numpy-*.whl")
    findings = audit_wheel(wheel)
    assert is_cross_built(wheel) and not findings, findings
    modules = sum(name.endswith(".pyd") for name in zipfile.ZipFile(wheel).namelist())
    print(f"{wheel.name}: {modules} extensions, no audit findings", flush=True)
    return wheel


def try_on_emulator(wheel, folder):
    """A python310.dll of empty exports lets the loader bind the extensions. No Python runs."""
    zipfile.ZipFile(wheel).extractall(folder)
    root = windows_python("3.10")
    names = [export.name for export in exports_of(root / "python310.dll")]
    (folder / "empty.c").write_text("".join(f"__declspec(dllexport) int {it};\n" for it in names))
    woa("cc", "-shared", "empty.c", "-o", "python310.dll", cwd=folder)
    headers = ["-DMS_WIN64", f"-I{root / 'include'}", "-Inumpy/core/include"]
    source = Path(__file__).with_name("numpy_on_arm64.c")
    woa(
        "c++", *headers, "-xc", source, "-Lnumpy/core/lib", "-lnpymath", "-o", "try.exe", cwd=folder
    )
    modules = [str(path.relative_to(folder)).replace("/", "\\") for path in folder.rglob("*.pyd")]
    woa("run", "try.exe", *modules, cwd=folder)
    remove(folder)


class Installation:
    """One numpy wheel, with what its tests need."""

    def __init__(self, wheel, folder):
        self.folder = folder / f"tests-{sha256_of(wheel)[:8]}"
        self.site = install_for_windows(wheel, self.folder / "site", *TEST_TOOLS)

    def core_files(self):
        return sorted(path.name for path in self.site.glob("numpy/core/tests/test_*.py"))

    def run(self, file, functions=()):
        """Each test's result. A file has a process of its own, so that a crash hides no other."""
        report = self.folder / f"{file}.xml"
        if not report.exists():
            result = wine_python(
                *("-S", "-m", "pytest", "-q", "-m", "not slow", "-p", "no:cacheprovider"),
                *(f"--junitxml={windows_path(report)}", f"site/numpy/core/tests/{file}"),
                f"-k={' or '.join(functions)}",
                version="3.10",
                path=[self.site],
                cwd=self.folder,
                code=None,
                timeout=3600,
            )
            report.with_suffix(".log").write_text(result.out + result.err)
        if not report.exists():
            return {file: "crashed"}
        cases = ElementTree.parse(report).iter("testcase")
        return {f"{case.get('classname')}::{case.get('name')}": verdict(case) for case in cases}


def verdict(case):
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    if (skipped := case.find("skipped")) is not None:
        return "expected to fail" if skipped.get("type") == "pytest.xfail" else "skipped"
    return "passed"


def broken(results):
    return {test for test, result in results.items() if result in ("failed", "crashed")}


def run_core_tests(twin, folder):
    """Print the counts, and return the tests that only the twin fails."""
    ours = Installation(twin, folder)
    files = ours.core_files()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = dict(zip(files, pool.map(ours.run, files), strict=True))
    counts = Counter(result for file in results.values() for result in file.values())
    print(f"numpy.core, {len(results)} files: {dict(counts.most_common())}", flush=True)
    published = Installation(published_wheel(NUMPY, "win_amd64", "3.10"), folder)
    own = []
    for file in files:
        failed = sorted(broken(results[file]))
        # Not the whole file: the published wheel calls csin, at which Wine 8 ends the process.
        functions = {test.rpartition("::")[2].partition("[")[0] for test in failed}
        theirs = published.run(file, sorted(functions)) if failed else {}
        for test in failed:
            print(f"  {test}: {results[file][test]}; published: {theirs.get(test, 'did not run')}")
            own += [] if theirs.get(test) == "failed" else [test]
    return own


def train(twin, folder):
    changes = [f"--drop={name}" for name in DROPPED] + ["--require=protobuf<3.20"]
    woa("wheel", "fix", tensorflow_wheel(), "-o", folder / "tensorflow", *changes)
    site = install_for_windows(next((folder / "tensorflow").glob("*.whl")), folder / "keras", twin)
    assert "Cross-Built-By" in next(site.glob("numpy-*.dist-info/WHEEL")).read_text()
    print(train_under_wine(site), end="", flush=True)
    remove(site)
    remove(folder / "tensorflow")


def main(folder):
    root = windows_python("3.10")
    twin = build("win_amd64", folder, root)
    try_on_emulator(build("win_arm64", folder, root), folder / "emulated")
    own = run_core_tests(twin, folder)
    train(twin, folder)
    print(f"{len(own)} tests fail on the twin alone. The wheels and the reports are in {folder}.")
    return 1 if own else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else CACHE / "numpy-cross").absolute()))
