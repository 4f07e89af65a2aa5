import random
import zipfile

import pytest

from tests.support.archives import contents
from tests.support.cache import call
from woa.errors import WoaError
from woa.formats.zip import parallel
from woa.formats.zip.layout import Member
from woa.formats.zip.reader import PIECE, ZipReader
from woa.formats.zip.writer import new_zip
from woa.runfiles.pack import estimate_packed_size, pack
from woa.runfiles.params import ParamsEntry, locate
from woa.system.files import remove_abandoned
from woa.system.progress import Task


def saved(folder, files):
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return [locate(ParamsEntry(name.encode(), name.encode()), folder) for name in files]


def packed(path, inputs):
    with new_zip(path) as writer:
        pack(inputs, writer, Task())
    return path


@pytest.mark.parametrize("seed", range(4))
def test_any_files_come_back_and_the_cores_do_not_matter(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    sizes = [0, 1, 300, 70_000, PIECE - 1, PIECE, PIECE + 1, 2 * PIECE, chance.randrange(3 * PIECE)]
    files = {}
    for number in range(7):
        size, period = chance.choice(sizes), chance.choice([1, 1000, 30_000, 200_000])
        files[f"file{number}"] = (chance.randbytes(period) * (size // period + 1))[:size]
    inputs = saved(tmp_path, files)
    outputs = set()
    for threads in (1, 5):
        monkeypatch.setattr(parallel, "_thread_count", lambda threads=threads: threads)
        outputs.add(packed(tmp_path / "a.zip", inputs).read_bytes())
    assert len(outputs) == 1
    assert list(contents(tmp_path / "a.zip").items()) == list(files.items())
    call("unzip", "-tq", tmp_path / "a.zip")


def test_the_estimate_is_near_the_real_size(tmp_path):
    files = {"noise": random.Random(0).randbytes(PIECE), "zeros": bytes(3 * PIECE), "none": b""}
    inputs = saved(tmp_path, files)
    real = packed(tmp_path / "a.zip", inputs).stat().st_size
    assert estimate_packed_size(inputs, 4 * PIECE) == pytest.approx(real, rel=0.1)


@pytest.mark.parametrize("later", [b"a", b"abc"])
def test_an_input_that_changes_is_refused(tmp_path, later):
    inputs = saved(tmp_path, {"a": b"ab"})
    (tmp_path / "a").write_bytes(later)
    with pytest.raises(WoaError, match="changed while"):
        packed(tmp_path / "a.zip", inputs)
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_a_zip_that_is_being_written_is_not_taken_for_abandoned(tmp_path):
    with new_zip(tmp_path / "a.zip") as writer:
        writer.add(Member(b"a", 0, 0), [])
        remove_abandoned(tmp_path)
    assert contents(tmp_path / "a.zip") == {"a": b""}


@pytest.mark.slow
@pytest.mark.parametrize("count", [65_534, 65_535, 65_536])
def test_zip64_for_many_members(tmp_path, count):
    with new_zip(tmp_path / "a.zip") as writer:
        for number in range(count):
            writer.add(Member(b"%d" % number, 0, 0), [])
    call("unzip", "-tq", tmp_path / "a.zip")
    assert len(zipfile.ZipFile(tmp_path / "a.zip").infolist()) == count
    with ZipReader(tmp_path / "a.zip") as archive:
        assert sum(1 for _ in archive) == count


@pytest.mark.slow
@pytest.mark.long
def test_zip64_for_a_large_member_and_a_far_offset(tmp_path):
    size = (1 << 32) + 5
    with (tmp_path / "large").open("wb") as file:
        file.truncate(size)
    path = packed(tmp_path / "a.zip", [locate(ParamsEntry(b"deflated", b"large"), tmp_path)])
    far = tmp_path / "far.zip"
    try:
        with ZipReader(path) as archive, new_zip(far) as writer:
            (member,) = archive
            stored = member._replace(raw_name=b"stored", method=0, packed_size=size)
            writer.add(stored, [bytes(PIECE)] * 4096 + [bytes(5)])
            writer.add(member, archive.packed(member))
        assert "No errors" in call("unzip", "-tq", far, "deflated")
        assert [member.file_size for member in zipfile.ZipFile(far).infolist()] == [size, size]
        with ZipReader(far) as archive:
            assert [member.offset > size for member in archive] == [False, True]
            parallel.check_members(archive)
    finally:
        far.unlink(missing_ok=True)
