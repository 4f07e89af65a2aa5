"""The real TensorFlow wheel as a benchmark's input, at its own size and at ten times that."""

import zipfile

from tests.benchmarks.measure import verdict
from tests.support.cache import tensorflow_wheel
from woa.formats.zip.writer import new_zip
from woa.wheels.wheel import Wheel, record_line

SCALE = 10


def unpacked(folder):
    """Unpack the wheel, and return the names of its files."""
    with zipfile.ZipFile(tensorflow_wheel()) as wheel:
        wheel.extractall(folder)
        return [name for name in wheel.namelist() if not name.endswith("/")]


def enlarged_wheel(folder):
    """A wheel with ten copies of every file, and so ten times the bytes and the members."""
    path = folder / tensorflow_wheel().name
    with Wheel(tensorflow_wheel()) as wheel, new_zip(path) as writer:

        def places(name):
            copies = 1 if name.startswith(wheel.info_folder) else SCALE
            return [name] + [f"{n}/{name}" for n in range(1, copies)]

        record_name = f"{wheel.info_folder}/RECORD"
        record = [record_line(n, *rest) for name, *rest in wheel.record() for n in places(name)]
        for member in wheel:
            for name in places(member.name) if member.name != record_name else ():
                writer.add(member._replace(raw_name=name.encode()), wheel.packed(member))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(record_name, b"".join(record))
    return path


def scaling_verdicts(small, large, megabytes):
    print(f"woa, ten times the data: {large}")
    return [
        verdict("time at ten times the data", large.seconds / small.seconds, at_most=SCALE),
        verdict("memory at ten times the data", large.megabytes / small.megabytes, at_most=1.5),
        verdict("peak MB", max(small.megabytes, large.megabytes), at_most=megabytes),
    ]
