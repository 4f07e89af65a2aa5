"""`woa wheel build` of an extension of 40 files, beside compiling those files one by one.

The files use C++'s containers, as an extension of that size would. It needs ccache, and two cores.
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

PART = """#include <Python.h>
#include <algorithm>
#include <map>
#include <string>
#include <vector>
int partNUMBER(const std::vector<std::string> &words) {
    std::map<std::string, std::vector<int>> seen;
    for (size_t at = 0; at < words.size(); at++) seen[words[at]].push_back(at * NUMBER);
    std::vector<std::string> keys;
    for (auto &it : seen) keys.push_back(it.first + std::to_string(it.second.size()));
    std::sort(keys.begin(), keys.end());
    return keys.size();
}
"""
SETUP = """import glob
from setuptools import Extension, setup
setup(name="forty", version="1", ext_modules=[Extension("forty", sorted(glob.glob("*.c*")))])
"""

if __name__ == "__main__":
    os.environ["WOA_HOME"] = str(SHARED_HOME)
    python = arm64_python()
    cxx = call(*WOA, "cc", "-print-prog-name=c++").strip()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CCACHE_DIR"] = f"{scratch}/ccache"
        files = {f"part{n}.cpp": PART.replace("NUMBER", str(n)) for n in range(1, 40)}
        files["forty.c"] = extension_module("forty", "int answer(void) { return 42; }")
        folder = write_project(Path(scratch, "forty"), files | {"setup.py": SETUP})
        each = shlex.join([cxx, "-O2", f"-I{python}/include", "-c", "-o", f"{scratch}/a.o"])
        peer = measure(["sh", "-ec", f'for f in *.c*; do {each} -w "$f"; done'], cwd=folder)
        build = [*WOA, "wheel", "build", "--python-root", python]
        first = measure(build, cwd=folder)
        (folder / "part7.cpp").write_text(PART.replace("NUMBER", "77"))
        edited, same = measure(build, cwd=folder), measure(build, cwd=folder)
    print(f"one by one: {peer}\nfirst: {first}\nafter one edit: {edited}\nno change: {same}")
    met = [
        verdict("the first build", first.seconds / peer.seconds, at_most=0.7),
        verdict("the build after one edit", edited.seconds / peer.seconds, at_most=0.2),
    ]
    sys.exit(not all(met))
