"""`woa explain` on 500 MB logs, against a bare Python loop over their lines."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measure import WOA, measure, verdict
from tests.support.cli import woa

SIZE = 500_000_000
LOOP = "import sys\nfor line in open(sys.argv[1], 'rb'): pass"
FAILURE = """
ERROR: C:/src/BUILD:1:11: Compiling big.cc failed: (Exit 2): cl.exe failed: error executing command
big.cc(832): fatal error C1060: compiler is out of heap space
"""
END = "\nFAILED: Build did NOT complete successfully\n"
INCLUDES = " ".join(f"/Ibazel-out/x64_windows-opt/bin/external/library{n}" for n in range(40))
WARNINGS = """\
[{n} / 14,022] Compiling tensorflow/core/kernels/op{n}.cc; 41s local ... (16 actions running)
INFO: From Compiling tensorflow/core/kernels/op{n}.cc:
cl : Command line warning D9025 : overriding '/w' with '/W3'
.\\tensorflow/core/platform/errors.h({n}): warning C4244: 'argument': conversion from 'tensorflow::error::Code' to 'int'
tensorflow/core/kernels/op{n}.cc(212): note: see reference to function template instantiation
"""  # noqa: E501
SHAPES = {
    "warnings": (WARNINGS, "utf-8"),
    "warnings in UTF-16": (WARNINGS, "utf-16-le"),
    "long commands": (
        f"SUBCOMMAND: # //core:op{{n}}\n  clang-cl.exe -Werror {INCLUDES} /c op{{n}}.cc\n",
        "utf-8",
    ),
    "frightening warnings": (
        "WARNING: try {n}: Error: FAILED, ERROR: the mirror's error: 404 is not FATAL\n",
        "utf-8",
    ),
    "one line": ("Compiling tensorflow/core/kernels/op{n}.cc ", "utf-8"),
}


def write_log(path, pattern, encoding):
    """The failure lies in the middle, where only a real search finds it."""
    noise = "".join(pattern.format(n=n) for n in range(1000)).encode(encoding)
    with path.open("wb") as log:
        log.write("\ufeff".encode(encoding))
        for after in (FAILURE, END):
            for _ in range(SIZE // 2 // len(noise)):
                log.write(noise)
            log.write(after.encode(encoding))


def main():
    met = []
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "build.log")
        for name, shape in SHAPES.items():
            write_log(log, *shape)
            found = woa("explain", log, "--json", code=1).json["findings"][0]["id"]
            loop = measure([sys.executable, "-c", LOOP, log], runs=3)
            ours = measure([*WOA, "explain", log], runs=3, code=1)
            print(f"{name}: {found}; woa {ours}; the loop {loop}")
            ratio = ours.cpu_seconds / loop.cpu_seconds
            met += [
                found == "compiler-heap",
                verdict(f"{name}: CPU time over the loop's", ratio, at_most=10),
                verdict(f"{name}: megabytes", ours.megabytes, at_most=100),
            ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
