"""A warm `woa run` of a small program, beside Wine on QEMU running it with no woa."""

import os
import sys

from tests.benchmarks.measure import WOA, measure, verdict
from tests.support.cache import SHARED_HOME
from tests.support.probes import probes
from woa.devices.emulator.wine import Wine
from woa.system.home import Home
from woa.system.progress import SILENT


def main():
    program = probes() / "answer.exe"
    argv = [*WOA, "run", "--device", "emulator", "--", program]
    env = os.environ | {"WOA_HOME": str(SHARED_HOME)}
    measure(argv, env=env)
    ours = measure(argv, runs=9, env=env)
    bare = Wine(Home(SHARED_HOME), os.environ, SILENT).command(program)
    peer = measure(bare.words, runs=9, env=bare.env)
    # The CPU time of woa's run leaves out the program's, which Wine makes an orphan.
    print(f"woa run: {ours.seconds:.2f} s\nWine on QEMU alone: {peer.seconds:.2f} s")
    return [
        verdict("Warm run, seconds", ours.seconds, at_most=3),
        verdict("Warm run, times Wine alone", ours.seconds / peer.seconds, at_most=5),
    ]


if __name__ == "__main__":
    sys.exit(0 if all(main()) else 1)
