"""woa's compiler beside plain `zig cc` of the same version. `--cold` adds the first C++ link."""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measure import Cost, measure, verdict
from tests.support.cache import SHARED_HOME, ZIG_CACHE, call

WOA = Path(sys.executable).with_name("woa")
TARGET = "--target=aarch64-windows-gnu"
HELLO = '#include <stdio.h>\nint main(void) { return puts("%d"); }\n'
HELLO_CXX = '#include <iostream>\nint main() { std::cout << "hello"; }\n'
RUNS = 21


def warm(zig, folder):
    source, sources = folder / "a.c", (HELLO % number for number in range(os.getpid(), 1 << 62))
    commands = {
        "zig cc": [zig, "cc", TARGET],
        "the wrapper": [call(WOA, "cc", "-print-prog-name=cc").strip()],
        "woa cc": [WOA, "cc"],
    }
    samples = {name: [] for name in commands}
    # In turns, so that a change in the machine's load meets all three. The first is a warm-up.
    for _ in range(1 + RUNS):
        for name, command in commands.items():
            # zig would take an unchanged source from its cache.
            source.write_text(next(sources))
            samples[name].append(measure([*command, source], cwd=folder))
    return {name: median(costs[1:]) for name, costs in samples.items()}


def median(costs):
    parts = zip(*((each.seconds, each.cpu_seconds, each.megabytes) for each in costs), strict=True)
    return Cost(*map(statistics.median, parts))


def cold(zig, folder):
    """Both start with zig unpacked, and nothing built."""
    (folder / "a.cc").write_text(HELLO_CXX)
    (folder / "home").mkdir()
    (folder / "home/tools").symlink_to(SHARED_HOME / "tools")
    empty = {"WOA_HOME": "home", "ZIG_GLOBAL_CACHE_DIR": "cache", "ZIG_LOCAL_CACHE_DIR": "cache"}
    env = os.environ | {name: str(folder / path) for name, path in empty.items()}
    return {
        "first woa c++": measure([WOA, "c++", "a.cc"], cwd=folder, env=env),
        "first zig c++": measure([zig, "c++", TARGET, "a.cc"], cwd=folder, env=env),
    }


def main():
    os.environ.update(WOA_HOME=str(SHARED_HOME), ZIG_GLOBAL_CACHE_DIR=str(ZIG_CACHE))
    os.environ["ZIG_LOCAL_CACHE_DIR"] = str(ZIG_CACHE)
    call(WOA, "toolchain", "install", "zig")
    zig = Path(call(WOA, "toolchain", "path", "zig").strip(), "zig")
    targets = [("the wrapper", "zig cc", 1.1), ("woa cc", "zig cc", 2)]
    with tempfile.TemporaryDirectory() as folder:
        costs = warm(zig, Path(folder))
        if "--cold" in sys.argv:
            costs |= cold(zig, Path(folder))
            targets.append(("first woa c++", "first zig c++", 1))
    for name, cost in costs.items():
        print(f"{name}: {cost.seconds:.3f} s ({cost.cpu_seconds:.3f} s CPU)")
    # On a busy machine only CPU time says anything.
    clock = "cpu_seconds" if "--cpu" in sys.argv else "seconds"
    times = {name: getattr(cost, clock) for name, cost in costs.items()}
    met = [
        verdict(f"{own}, times {peer}", times[own] / times[peer], at_most=limit)
        for own, peer, limit in targets
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
