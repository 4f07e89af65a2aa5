"""The time and memory of `woa build tflite` and `woa test tflite`. They have no peer or target.

The compiler, the emulator and the tarballs are those that the tests have left in their home.
"""

import os
import tempfile
from pathlib import Path

from tests.benchmarks.measure import WOA, measure
from tests.support.cache import SHARED_HOME, call

if __name__ == "__main__":
    os.environ["WOA_HOME"] = str(SHARED_HOME)
    call(*WOA, "clean", "tflite")
    with tempfile.TemporaryDirectory() as folder:
        build = [*WOA, "build", "tflite", "-o", Path(folder, "dist")]
        print("the first build:", measure(build), flush=True)
        size = Path(folder, "dist/bin/tensorflowlite_c.dll").stat().st_size
        print(f"the DLL: {size / 1e6:.1f} MB")
        print("a build with nothing to do:", measure(build), flush=True)
    print("the first tests:", measure([*WOA, "test", "tflite"]))
    print("the workspace:", call("du", "-sh", SHARED_HOME / "work/tflite").split()[0])
