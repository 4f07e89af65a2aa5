"""The time and memory of `woa build` and `woa test` for a built-in CMake recipe.

A build with nothing to do has Ninja's own as its peer. The compiler, the emulator and the
tarballs are those that the tests have left in their home.
"""

import os
import re
import tempfile
from pathlib import Path

from tests.benchmarks.measure import WOA, measure, verdict
from tests.support.cache import SHARED_HOME, call


def meets_targets(recipe, targets):
    os.environ["WOA_HOME"] = str(SHARED_HOME)
    os.environ["CCACHE_DISABLE"] = "1"
    workspace = SHARED_HOME / "work" / recipe
    call(*WOA, "clean", recipe)
    with tempfile.TemporaryDirectory() as folder:
        build = [*WOA, "build", recipe, "-o", Path(folder, "dist")]
        print("the first build:", measure(build), flush=True)
        (dll,) = Path(folder, "dist/bin").glob("*.dll")
        print(f"the DLL: {dll.stat().st_size / 1e6:.1f} MB")
        again = measure(build, runs=5)
    cache = (workspace / "build/CMakeCache.txt").read_text()
    ninja = re.search(r"CMAKE_MAKE_PROGRAM:\w+=(.*)", cache)[1]
    peer = measure([ninja, "-C", workspace / "build", *targets], runs=5)
    print(f"a build with nothing to do: {again}; Ninja's own: {peer}")
    met = [
        verdict("seconds added to Ninja's no-op", again.seconds - peer.seconds, at_most=1),
        verdict("MB", again.megabytes, at_most=200),
    ]
    print("the first tests:", measure([*WOA, "test", recipe]))
    print("the workspace:", call("du", "-sh", workspace).split()[0])
    return all(met)
