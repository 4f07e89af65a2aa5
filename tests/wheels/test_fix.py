import random
import resource
import sys

import pytest

from tests.support.archives import (
    CRC,
    HEAD,
    INFO,
    SIZE,
    contents,
    falsify,
    make_wheel,
    make_zip,
    report,
)
from tests.support.cache import call, pip, tensorflow_wheel
from tests.support.cli import woa
from tests.support.pe import library_bytes, pe_bytes
from tests.support.wine import windows_path, wine_woa
from woa.audit.wheel import audit_wheel
from woa.errors import UsageError, WoaError
from woa.formats.zip.reader import ZipReader
from woa.recipes.load import load_recipe
from woa.system.files import remove
from woa.wheels.fix import fix_wheel

METADATA = f"{INFO}/METADATA"
X64 = "cp310-cp310-win_amd64"
ODD_NAMES = {"demo/a, b.txt": "comma", "demo/日本語.txt": "UTF-8", "demo/folder/": "", "demo/0": ""}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def packed_members(path):
    with ZipReader(path) as archive:
        return {m.name: (m.time, m.attributes, b"".join(archive.packed(m))) for m in archive}


def test_changes_only_the_requirements_and_record(tmp_path, out, capsys):
    text = HEAD + "requires-dist: Grpc_IO (>=1);\n  extra == 'x'\nRequires-Dist: numpy (>=1.20)\n"
    description = "\nRequires-Dist: grpc-io\n é \n\n"
    metadata = (text + description).replace("\n", "\r\n")
    wheel = make_wheel(tmp_path, {METADATA: metadata, **ODD_NAMES})
    original = wheel.read_bytes()
    result = report(capsys, "wheel", "fix", wheel, "-o", out, "--drop=grpc.io", "--require=numpy<2")
    assert (result["added"], result["warnings"]) == (["numpy<2,>=1.20"], [])
    fixed = out / wheel.name
    expected = HEAD + "Requires-Dist: numpy<2,>=1.20\n" + description
    assert contents(fixed)[METADATA].decode() == expected.replace("\n", "\r\n")
    before, after = packed_members(wheel), packed_members(fixed)
    assert list(before) == list(after)
    assert [n for n in after if after[n] != before[n]] == [METADATA, f"{INFO}/RECORD"]
    assert wheel.read_bytes() == original
    assert audit_wheel(fixed) == []


def test_its_own_output_stays_the_same(tmp_path, out):
    edits = {"drop": ["a", "b"], "require": ["b<1", "c<2", "d"], "platform": "win_arm64"}
    wheel = make_wheel(tmp_path, ODD_NAMES, tag=X64, requires=["a", "b>1", "c>1"])
    once = fix_wheel(wheel, out, **edits).path
    data = once.read_bytes()
    for folder in (out, tmp_path / "again"):
        assert fix_wheel(once, folder, **edits).path.read_bytes() == data


def test_never_writes_over_its_input(tmp_path):
    wheel = make_wheel(tmp_path, requires=["a"])
    original = wheel.read_bytes()
    with pytest.raises(UsageError, match="is the input"):
        fix_wheel(wheel, tmp_path / "." / ".." / tmp_path.name, drop=["a"])
    assert wheel.read_bytes() == original


def test_retags(tmp_path, out):
    files = {"a.pyd": pe_bytes("arm64"), "b.dll": pe_bytes("arm64x"), "c": library_bytes("arm64")}
    fixed = fix_wheel(make_wheel(tmp_path, files, tag=X64), out, platform="win_arm64").path
    assert fixed.name == "demo-1.0-cp310-cp310-win_arm64.whl"
    assert audit_wheel(fixed) == []


def test_refuses_to_retag_and_names_each_binary(tmp_path, out):
    files = {"a.txt": pe_bytes("x64"), "b": pe_bytes("arm64ec"), "c.lib": library_bytes("x86")}
    wheel = make_wheel(tmp_path, files | {"d.so": b"\x7fELF....", "e.pyd": pe_bytes()}, tag=X64)
    with pytest.raises(WoaError) as refusal:
        fix_wheel(wheel, out, platform="win_arm64")
    lines = [line.strip() for line in refusal.value.message.splitlines()[1:]]
    assert lines == ["a.txt is x64", "b is arm64ec", "c.lib is x86", "d.so is ELF"]
    with pytest.raises(UsageError, match="win-arm"):
        fix_wheel(wheel, out, platform="win-arm")
    assert not out.exists()


def test_corrects_record_and_says_so(tmp_path, out):
    def spoil(rows):
        return [[rows[0][0], "sha256=AAAA", rows[0][2]], *rows[1:3], ["gone.py", "sha256=AAAA", 1]]

    files = {"unlisted.py": "", f"{INFO}/RECORD.jws": "signed"}
    fixed = fix_wheel(make_wheel(tmp_path, files, record=spoil), out)
    for name in ("demo/__init__.py", "unlisted.py", "gone.py", "RECORD.jws"):
        assert name in "".join(fixed.warnings)
    assert audit_wheel(fixed.path) == []


def test_corrects_a_hash_in_a_large_wheel(tmp_path, out):
    def spoil(rows):
        return [[rows[0][0], "sha256=AAAA", rows[0][2]], *rows[1:]]

    wheel = make_wheel(tmp_path, {"large": bytes(65 << 20)}, record=spoil)
    assert audit_wheel(fix_wheel(wheel, out).path) == []
    with pytest.raises(UsageError, match="is the input"):
        fix_wheel(wheel, tmp_path)


def test_replaces_only_its_own_output(tmp_path, out, capsys):
    users = make_wheel(out, {"mine.py": ""}).read_bytes()
    wheel = make_wheel(tmp_path, requires=["a", "b"])
    [warning] = report(capsys, "wheel", "fix", wheel, "-o", out, "--drop=a")["warnings"]
    assert f"{wheel.name}.orig" in warning
    assert report(capsys, "wheel", "fix", wheel, "-o", out, "--drop=b")["warnings"] == []
    fixed, kept = sorted(out.iterdir())
    assert contents(fixed)[METADATA].endswith(b"Requires-Dist: a\n")
    assert kept.read_bytes() == users


def test_writes_a_record_where_there_was_none(tmp_path, out):
    assert audit_wheel(fix_wheel(make_wheel(tmp_path, {f"{INFO}/RECORD": None}), out).path) == []


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda wheel: wheel.write_bytes(wheel.read_bytes()[:-9]), "cut short"),
        (lambda wheel: wheel.write_text("<html>"), "not a zip"),
        (lambda wheel: wheel.unlink(), "no such file"),
        (lambda wheel: make_zip(wheel, {"a": "b"}), "not a wheel"),
        (lambda wheel: make_zip(wheel, {"demo/__init__.py": ""}, mode="a"), "twice"),
        (lambda wheel: make_zip(wheel, {"b-1.dist-info/a": ""}, mode="a"), "several"),
        (lambda wheel: make_wheel(wheel.parent, {METADATA: HEAD.encode("utf-16")}), "not UTF-8"),
        (lambda wheel: make_zip(wheel, {"../a": ""}, mode="a"), "outside"),
        (lambda wheel: falsify(wheel, "demo/__init__.py", CRC, 1), "wrong CRC"),
        (lambda wheel: falsify(wheel, "demo/__init__.py", SIZE, 1), "unpacks to more"),
        (lambda wheel: falsify(wheel, "demo/__init__.py", SIZE, 3 << 30), "the limit is"),
        (lambda wheel: falsify(wheel, METADATA, SIZE, 99 << 20), "larger than 16 MiB"),
    ],
)
def test_refuses_a_damaged_wheel(tmp_path, out, capsys, damage, message):
    damage(wheel := make_wheel(tmp_path))
    assert message in report(capsys, "wheel", "fix", wheel, "-o", out, code=2)["error"]["message"]
    assert not list(out.glob("*"))


@pytest.mark.slow
def test_a_full_disk_leaves_the_earlier_output(tmp_path, out):
    wheel = make_wheel(tmp_path, {"noise": random.Random(0).randbytes(3 << 20)})
    earlier = make_wheel(out).read_bytes()
    limit = (resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
    outcome = woa(
        "wheel", "fix", wheel, "-o", out, code=1, preexec_fn=lambda: resource.setrlimit(*limit)
    )
    assert "no room to write" in outcome.err
    assert [path.read_bytes() for path in out.iterdir()] == [earlier]


@pytest.mark.slow
def test_windows_writes_the_same_wheel_and_other_tools_accept_it(tmp_path, out):
    wheel = make_wheel(tmp_path, ODD_NAMES, tag="py3-none-any", requires=["no-such-package"])
    wine_woa("wheel", "fix", windows_path(wheel), "-o", windows_path(out), "--drop=no_such_package")
    fixed = out / wheel.name
    assert "passes" in wine_woa("wheel", "audit", windows_path(fixed)).out
    assert contents(fixed) == contents(fix_wheel(wheel, out / "2", drop=["no-such-package"]).path)
    call("unzip", "-tq", fixed)
    call(sys.executable, "-m", "wheel", "unpack", fixed, "-d", tmp_path)
    pip("install", "--no-index", "--target", tmp_path / "site", fixed)
    assert (tmp_path / "site" / "demo" / "日本語.txt").read_text() == "UTF-8"


@pytest.mark.slow
@pytest.mark.long
def test_other_tools_accept_the_fixed_tensorflow_wheel(tmp_path, out):
    settings = load_recipe("tensorflow").wheel
    fixed = fix_wheel(tensorflow_wheel(), out, drop=settings.drop, require=settings.require)
    assert not [warning for warning in fixed.warnings if "RECORD" in warning]
    call("unzip", "-tq", fixed.path)
    call(sys.executable, "-m", "wheel", "unpack", fixed.path, "-d", out)
    target = ["--platform", "win_amd64", "--python-version", "3.10", "--target", out / "pip"]
    pip("install", "--no-index", "--no-deps", "--dry-run", *target, fixed.path)
    remove(tmp_path)
