"""What woa adds to Bazel's own no-op, and to importing typer."""

import json
import os
import sys
import tempfile

from tests.benchmarks.measure import WOA, measure, verdict
from tests.support.cache import SHARED_HOME, ZIG_CACHE, call


def main():
    os.environ.update(WOA_HOME=str(SHARED_HOME), ZIG_GLOBAL_CACHE_DIR=str(ZIG_CACHE))
    version = measure([*WOA, "--version"], runs=21)
    typer = measure([sys.executable, "-c", "import typer"], runs=21)
    with tempfile.TemporaryDirectory() as out:
        build = [*WOA, "build", "sample", "-o", out]
        stages = json.loads(call(*build, "--dry-run", "--json"))["stages"]
        steps = next(stage for stage in stages if stage["name"] == "build")["steps"]
        own = [step for step in steps if "argv" in step][-1]
        try:
            measure(build, runs=5)  # The build itself, and time for the JVM to warm up.
            again = measure(build, runs=11)
            bazel = measure(own["argv"], runs=11, cwd=own["cwd"], env=own["env"])
        finally:
            call(*WOA, "clean", "sample")
    print(f"woa --version: {version}\nimport typer: {typer}")
    print(f"woa build sample: {again}\nbazel build: {bazel}")
    met = [
        verdict("--version, times import typer", version.seconds / typer.seconds, at_most=2),
        verdict("seconds added to Bazel's no-op", again.seconds - bazel.seconds, at_most=0.5),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
