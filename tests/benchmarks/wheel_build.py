"""`woa wheel build` of an extension of 40 files, beside compiling those files one by one.

Each file is C with Python.h, and takes about half a second. It needs ccache, and two cores.
"""

import os
import shlex
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measure import WOA, measure, verdict
from tests.support.arm64_python import arm64_python
from tests.support.cache import SHARED_HOME, call
from tests.support.wheelhouse import extension_module, write_project

FUNCTION = """double partNUMBER_INDEX(const double *a, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) sum += a[i] * a[(j * INDEX + NUMBER) % n] / (1 + i + j);
    return sum;
}
"""
SETUP = """import glob
from setuptools import Extension, setup
setup(name="forty", version="1", ext_modules=[Extension("forty", sorted(glob.glob("*.c")))])
"""


def part(number):
    functions = (FUNCTION.replace("INDEX", str(index)) for index in range(60))
    return "#include <Python.h>\n" + "".join(functions).replace("NUMBER", str(number))


if __name__ == "__main__":
    os.environ["WOA_HOME"] = str(SHARED_HOME)
    python = arm64_python()
    cc = call(*WOA, "cc", "-print-prog-name=cc").strip()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CCACHE_DIR"] = f"{scratch}/ccache"
        files = {f"part{n}.c": part(n) for n in range(1, 40)}
        files["forty.c"] = extension_module("forty", "int answer(void) { return 42; }")
        folder = write_project(Path(scratch, "forty"), files | {"setup.py": SETUP})
        each = shlex.join([cc, "-O2", f"-I{python}/include", "-c", "-o", f"{scratch}/a.o"])
        peer = measure(["sh", "-ec", f'for f in *.c; do {each} "$f"; done'], cwd=folder)
        build = [*WOA, "wheel", "build", "--python-root", python]
        first = measure(build, cwd=folder)
        (folder / "part7.c").write_text(part(77))
        edited, same = measure(build, cwd=folder), measure(build, cwd=folder)
    print(f"one by one: {peer}\nfirst: {first}\nafter one edit: {edited}\nno change: {same}")
    met = [
        verdict("the first build", first.seconds / peer.seconds, at_most=0.7),
        verdict("the build after one edit", edited.seconds / peer.seconds, at_most=0.2),
    ]
    sys.exit(not all(met))
