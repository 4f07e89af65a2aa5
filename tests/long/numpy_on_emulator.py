"""Cross-builds numpy 1.26.4 for ARM64 Python 3.11, and runs numpy's own tests on the emulator.

    python -m tests.long.numpy_on_emulator [FOLDER [TEST_FILE...]]

A TEST_FILE is a path in the package, such as core/tests/test_half.py. The wheel and the reports
that FOLDER already holds are kept, so delete it after changing the patches or the toolchain.
Exits 1 if a file has no result, or if a test fails that Wine is not known to fail.
"""

import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from tests.long.numpy_cross import NUMPY, TEST_TOOLS, broken, build, verdict
from tests.support.arm64_python311 import arm64_python311
from tests.support.cache import CACHE, SHARED_HOME
from tests.support.cli import woa
from woa.system.files import sha256_of

# They cover what the patches and the compiler's runtime touch. The whole suite would take hours.
FILES = (
    "core/tests/test_umath.py",
    "core/tests/test_umath_complex.py",
    "core/tests/test_half.py",
    "core/tests/test_longdouble.py",
    "core/tests/test_errstate.py",
    "core/tests/test_numeric.py",
    "fft/tests/test_pocketfft.py",
)
WINES_FAILURES = (
    # Wine's pow, exp2 and log1p do not raise all floating-point flags.
    "TestSpecialFloats::test_exp2",
    "TestSpecialFloats::test_log_values",
    "TestFloatExceptions::test_floating_exceptions[d]",
    "TestFloatExceptions::test_floating_exceptions[g]",
)


def run(wheel, folder, file):
    """Each test's result. A file has a process of its own, so that a crash hides no other."""
    report = folder / f"{Path(file).stem}.xml"
    if not report.exists():
        packages = [f"--with={it}" for it in (wheel, *TEST_TOOLS)]
        module = "numpy." + file.removesuffix(".py").replace("/", ".")
        outcome = woa(
            *("python", "--python-root", arm64_python311(), *packages),
            *("--device=emulator", "--timeout=7200", "--"),
            *("-m", "pytest", "-q", "-m", "not slow", "-p", "no:cacheprovider"),
            *(f"--junitxml={report.name}", "--pyargs", module),
            cwd=folder,
            env={"WOA_HOME": SHARED_HOME},
            code=None,
        )
        report.with_suffix(".log").write_text(outcome.out + outcome.err)
    cases = ElementTree.parse(report).iter("testcase") if report.exists() else ()
    results = {f"{file}{it.get('classname')}::{it.get('name')}": verdict(it) for it in cases}
    print(f"{file}: {dict(Counter(results.values()))}", flush=True)
    return results or {file: "crashed"}


def main(folder, files):
    wheel = build("win_arm64", folder / "cp311", arm64_python311())
    reports = folder / f"tests-{sha256_of(wheel)[:8]}"
    reports.mkdir(exist_ok=True)
    results = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for of_file in pool.map(partial(run, wheel, reports), files):
            results |= of_file
    print(f"{NUMPY}, {len(files)} files: {dict(Counter(results.values()).most_common())}")
    own = [test for test in sorted(broken(results)) if not test.endswith(WINES_FAILURES)]
    print(*own, f"{len(own)} unexpected failures. The reports are in {reports}.", sep="\n")
    return 1 if own else 0


if __name__ == "__main__":
    work = Path(sys.argv[1] if sys.argv[1:] else CACHE / "numpy-cross").absolute()
    sys.exit(main(work, sys.argv[2:] or FILES))
