"""A warm `woa run` of a small program, beside Wine on QEMU running it with no woa."""

import compileall
import os
import statistics
import sys

from tests.benchmarks.measure import WOA, measure, verdict
from tests.support.cache import SHARED_HOME
from tests.support.cli import ROOT
from tests.support.probes import probes
from woa.devices.emulator.wine import Wine
from woa.system.home import Home
from woa.system.progress import SILENT

WARM_UPS, RUNS = 2, 15


def main():
    compileall.compile_dir(ROOT / "woa", quiet=1)  # as pip does on installing it
    program = probes() / "answer.exe"
    argv = [*WOA, "run", "--device", "emulator", "--", program]
    env = os.environ | {"WOA_HOME": str(SHARED_HOME)}
    bare = Wine(Home(SHARED_HOME), os.environ, SILENT).command(program)
    # In turns, so that other work on the machine slows both alike. Not CPU time, as woa's would
    # leave out the program's.
    pairs = [
        (measure(argv, env=env).seconds, measure(bare.words, env=bare.env).seconds)
        for _ in range(WARM_UPS + RUNS)
    ]
    ours, peer = map(statistics.median, zip(*pairs[WARM_UPS:], strict=True))
    print(f"woa run: {ours:.2f} s\nWine on QEMU alone: {peer:.2f} s")
    return [verdict("Warm run, times Wine alone", ours / peer, at_most=1.6)]


if __name__ == "__main__":
    sys.exit(0 if all(main()) else 1)
