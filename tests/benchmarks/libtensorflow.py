"""The time and memory of `woa build libtensorflow` and `woa test libtensorflow`."""

import sys

from tests.benchmarks.cmake_recipe import meets_targets

if __name__ == "__main__":
    sys.exit(not meets_targets("libtensorflow", ["tensorflow"]))
