"""The time and memory of `woa build tflite` and `woa test tflite`.

A build with nothing to do has Ninja's own as its peer. The compiler, the emulator and the
tarballs are those that the tests have left in their home.
"""

import os
import re
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measure import WOA, measure, verdict
from tests.support.cache import SHARED_HOME, call

if __name__ == "__main__":
    os.environ["WOA_HOME"] = str(SHARED_HOME)
    os.environ["CCACHE_DISABLE"] = "1"
    call(*WOA, "clean", "tflite")
    with tempfile.TemporaryDirectory() as folder:
        build = [*WOA, "build", "tflite", "-o", Path(folder, "dist")]
        print("the first build:", measure(build), flush=True)
        size = Path(folder, "dist/bin/tensorflowlite_c.dll").stat().st_size
        print(f"the DLL: {size / 1e6:.1f} MB")
        again = measure(build, runs=5)
    cache = (SHARED_HOME / "work/tflite/build/CMakeCache.txt").read_text()
    ninja = re.search(r"CMAKE_MAKE_PROGRAM:\w+=(.*)", cache)[1]
    targets = ["tensorflowlite_c", "benchmark_model"]
    peer = measure([ninja, "-C", SHARED_HOME / "work/tflite/build", *targets], runs=5)
    print(f"a build with nothing to do: {again}; Ninja's own: {peer}")
    met = [
        verdict("seconds added to Ninja's no-op", again.seconds - peer.seconds, at_most=1),
        verdict("MB", again.megabytes, at_most=200),
    ]
    print("the first tests:", measure([*WOA, "test", "tflite"]))
    print("the workspace:", call("du", "-sh", SHARED_HOME / "work/tflite").split()[0])
    sys.exit(not all(met))
