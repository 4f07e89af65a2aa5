import io
import random
import struct
import zipfile

import pytest

from tests.support.archives import CRC, OFFSET, PACKED_SIZE, SIZE, falsify, make_zip
from woa.formats.zip.content import Content
from woa.formats.zip.parallel import check_members
from woa.formats.zip.reader import DamagedZip, ZipReader

FILES = {"first": b"abc" * 999, "second": bytes(3 << 20)}


def unpack(path):
    with ZipReader(path) as archive:
        return {member.name: b"".join(Content(archive, member).pieces()) for member in archive}


def test_reads_data_descriptors_zip64_fields_and_comments(tmp_path):
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    with zipfile.ZipFile(pipe := Pipe(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = b"a comment"
        for name, data in FILES.items():
            with archive.open(name, "w", force_zip64=True) as member:
                member.write(data)
    (tmp_path / "a.zip").write_bytes(pipe.getvalue())
    assert unpack(tmp_path / "a.zip") == FILES


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("read_through", [False, True])
def test_reads_any_range(tmp_path, method, read_through):
    chance = random.Random(4)
    data = b"".join(chance.randbytes(999) * chance.randrange(200) for _ in range(45))
    with ZipReader(make_zip(tmp_path / "a.zip", {"a": data}, method)) as archive:
        content = Content(archive, *archive)
        if read_through:
            content.check()
        for _ in range(60):
            offset, size = chance.randrange(len(data) + 99_999), chance.choice([0, 4, 200_000])
            assert content.read(offset, size) == data[offset : offset + size]


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [
        (CRC, 1, "second has the wrong CRC"),
        (SIZE, 10, "second unpacks to more than its 10 bytes"),
        (SIZE, 9 << 20, "second unpacks to less"),
        (SIZE, 0xFFFFFFFF, "directory is damaged"),
        (PACKED_SIZE, 100, "second is cut short"),
        (PACKED_SIZE, 1 << 30, "size of second is wrong"),
        (OFFSET, 1 << 30, "offset or the size of second"),
        (OFFSET, 0, "overlap"),
    ],
)
def test_refuses_false_numbers(tmp_path, field, value, reason):
    path = falsify(make_zip(tmp_path / "a.zip", FILES), "second", field, value)
    with pytest.raises(DamagedZip, match=reason), ZipReader(path) as archive:
        check_members(archive)


def test_refuses_a_false_count(tmp_path):
    data = bytearray(make_zip(tmp_path / "a.zip", FILES).read_bytes())
    for count in (1, 3):
        struct.pack_into("<2H", data, len(data) - 14, count, count)
        (tmp_path / "a.zip").write_bytes(data)
        with pytest.raises(DamagedZip, match="directory"):
            unpack(tmp_path / "a.zip")


def test_the_directory_may_be_in_any_order(tmp_path):
    with zipfile.ZipFile(make_zip(tmp_path / "a.zip", FILES), "a") as archive:
        archive.writestr("third", "")
        archive.filelist.reverse()
    assert list(unpack(tmp_path / "a.zip")) == ["third", "second", "first"]


def test_refuses_other_compression(tmp_path):
    with pytest.raises(DamagedZip, match="compression method 12"):
        unpack(make_zip(tmp_path / "a.zip", {"a": "b"}, zipfile.ZIP_BZIP2))


def test_a_zip_cut_anywhere_is_refused_even_after_a_nested_zip(tmp_path):
    nested = make_zip(tmp_path / "a.zip", {"a": "b"}).read_bytes()
    data = make_zip(tmp_path / "a.zip", {"nested": nested}, zipfile.ZIP_STORED).read_bytes()
    for size in range(len(data)):
        (tmp_path / "a.zip").write_bytes(data[:size])
        with pytest.raises(DamagedZip):
            unpack(tmp_path / "a.zip")


def test_random_damage_never_gives_wrong_bytes(tmp_path):
    chance, refused = random.Random(5), 0
    files = {"first": b"abc" * 99, "second": chance.randbytes(50)}
    original = make_zip(tmp_path / "a.zip", files).read_bytes()
    for _ in range(500):
        data = bytearray(original)
        data[chance.randrange(len(data))] = chance.choice([0, 255, chance.randrange(256)])
        (tmp_path / "a.zip").write_bytes(data)
        try:
            assert unpack(tmp_path / "a.zip") == files
        except DamagedZip:
            refused += 1
    assert refused > 250
