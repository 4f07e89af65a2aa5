"""`woa zip repair` against Bazel's `zipper cC`, on the files of the TensorFlow 2.9.0 wheel."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measure import WOA, measure, verdict
from tests.benchmarks.tensorflow_files import SCALE, scaling_verdicts, unpacked
from tests.support.cache import call
from tests.support.zipper import linux_zipper
from woa.system.files import remove
from woa.system.host import this_host


def main(work):
    names = unpacked(work)
    archive, params = work / "ours.zip", work / "ours.zip-0.params"

    def empty_the_zip():
        remove(archive)
        archive.touch()

    def repair(lines, runs):
        params.write_text("".join(f"{line}\n" for line in lines))
        command = [*WOA, "zip", "repair", archive, "--root", work]
        return measure(command, runs=runs, before=empty_the_zip)

    ours = repair(names, 5)
    call("unzip", "-tq", archive)
    peer = measure([linux_zipper(), "cC", "peer.zip", f"@{params}"], cwd=work)
    size = archive.stat().st_size / (work / "peer.zip").stat().st_size
    one = repair([max(names, key=lambda name: (work / name).stat().st_size)], 1)
    large = repair([f"{copy}/{name}={name}" for copy in range(SCALE) for name in names], 3)
    print(f"zipper cC: {peer}\nwoa zip repair: {ours}\nwoa, the largest file alone: {one}")
    busy = one.cpu_seconds / one.seconds / min(this_host().cores, 4)
    return all(
        [
            verdict("times faster", peer.seconds / ours.seconds, at_least=10),
            verdict("times the size", size, at_most=1.6),
            verdict("share of the cores (up to 4) at work on one file", busy, at_least=0.8),
            *scaling_verdicts(ours, large, 200),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not main(Path(folder)))
