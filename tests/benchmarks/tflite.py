"""The time and memory of `woa build tflite` and `woa test tflite`."""

import sys

from tests.benchmarks.cmake_recipe import meets_targets

if __name__ == "__main__":
    sys.exit(not meets_targets("tflite", ["tensorflowlite_c", "benchmark_model"]))
