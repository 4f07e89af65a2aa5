import os
import random
import resource
import shutil
import subprocess
import sys
import time
import zipfile
from types import SimpleNamespace

import pytest

from tests.support.archives import CRC, SIZE, contents, falsify, make_zip, report
from tests.support.cache import call
from tests.support.cli import woa
from tests.support.wine import windows_path, wine, wine_woa
from tests.support.zipper import linux_zipper, windows_zipper
from woa.errors import UsageError, WoaError
from woa.runfiles.repair import repair_zip
from woa.system.resources import TOOLCHAINS
from woa.toolchain.export.bazel import stub_rule_flags

KEPT = [
    "__main__.py=main.py",
    "runfiles/__init__.py=",
    "runfiles/with space=data/a=b c",
    "runfiles/from_a_zip=data/nested.zip",
    "runfiles/a.zip.txt=main.py",
    "runfiles/folder.zip=data",
    "runfiles/café=main.py",
    "main.py",
]
NESTED = ["runfiles/tool.zip=data/nested.zip", "runfiles/gone.zip=data/gone"]


@pytest.fixture
def build(tmp_path):
    """An execution root with an empty, read-only zip, and a bazel-bin link to its folder."""
    root = tmp_path / "execroot" / "workspace"
    folder = root / "bazel-out" / "fastbuild" / "bin"
    folder.mkdir(parents=True)
    (tmp_path / "bazel-bin").symlink_to(folder)
    make_zip(root / "data" / "nested.zip", {"a": "b"})
    (root / "data" / "a=b c").write_bytes(random.Random(0).randbytes(999))
    (root / "main.py").write_text("print('hello')\n" * 99)
    (folder / "app.zip").touch(0o555)
    build = SimpleNamespace(root=root, zip=tmp_path / "bazel-bin" / "app.zip")
    build.params = folder / "app.zip-0.params"
    build.list = lambda lines: build.params.write_text("\n".join(lines) + "\n", "utf-8")
    build.list(KEPT)
    return build


def zipped(build, lines):
    """Put what Bazel's zipper makes of these lines in the zip's place."""
    (build.root / "list").write_text("\n".join(lines), "utf-8")
    build.zip.unlink()
    call(linux_zipper(), "cC", build.zip, "@list", cwd=build.root)
    return build.zip


def listing(path):
    with zipfile.ZipFile(path) as archive:
        return [(m.filename, m.date_time, m.external_attr, m.CRC) for m in archive.infolist()]


def noise(build, megabytes):
    (build.root / "noise").write_bytes(random.Random(0).randbytes(1 << 20))
    build.list(f"{number}=noise" for number in range(megabytes))


def test_writes_what_the_zipper_would(build, capsys):
    build.list(KEPT + NESTED)
    params = build.params.read_bytes()
    result = report(capsys, "zip", "repair", build.zip, "--drop-nested-zips")
    assert (result["repaired"], result["problem"]) == (True, "it is empty")
    assert result["dropped"] == ["runfiles/tool.zip", "runfiles/gone.zip"]
    assert build.params.read_bytes() == params
    assert not build.zip.stat().st_mode & 0o222
    call("unzip", "-tq", build.zip)
    ours = listing(build.zip), contents(build.zip)
    assert ours == (listing(zipped(build, KEPT)), contents(build.zip))


def test_keeps_nested_zips_unless_told_otherwise(build, capsys):
    build.list(KEPT + NESTED[:1])
    assert repair_zip(build.zip, drop_nested=True).dropped == ["runfiles/tool.zip"]
    assert not repair_zip(build.zip, drop_nested=True).repaired
    result = report(capsys, "zip", "repair", build.zip)
    assert (result["repaired"], result["dropped"]) == (True, [])
    assert contents(build.zip)["runfiles/tool.zip"] == (build.root / "data/nested.zip").read_bytes()


def test_refuses_a_nested_zip_that_needs_repair_itself(build):
    build.list(KEPT + NESTED[:1])
    (build.root / "data/nested.zip").write_bytes(b"")
    (build.root / "data/nested.zip-0.params").write_text("main.py\n")
    with pytest.raises(WoaError) as refusal:
        repair_zip(build.zip)
    assert (refusal.value.id, build.zip.stat().st_size) == ("nested-zip-empty", 0)


def test_leaves_its_own_output_alone_and_always_writes_the_same(build):
    repair_zip(build.zip)
    data, status = build.zip.read_bytes(), build.zip.stat()
    assert not repair_zip(build.zip).repaired
    assert (build.zip.stat().st_ino, build.zip.stat().st_mtime) == (status.st_ino, status.st_mtime)
    build.zip.unlink()
    build.params.write_bytes(
        b"\xef\xbb\xbf" + build.params.read_bytes().replace(b"\n", b"\r\n\r\n")
    )
    os.utime(build.root / "main.py", (0, 0))
    assert repair_zip(build.zip).problem == "it is missing"
    assert build.zip.read_bytes() == data


def test_leaves_the_zippers_alone_though_inputs_have_changed_or_gone(build):
    os.utime(zipped(build, KEPT + NESTED[:1]), (9, 9))
    (build.root / "main.py").write_text("longer" * 999)
    (build.root / "data" / "a=b c").unlink()
    assert not repair_zip(build.zip).repaired


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (lambda build: os.truncate(zipped(build, KEPT), 700), "cut short"),
        (lambda build: zipped(build, KEPT[:3]), "lacks 5 of 8 entries"),
        (lambda build: zipped(build, [*KEPT[:-1], "main.py="]), "lacks 1 of 8 entries"),
        (lambda build: falsify(zipped(build, KEPT), "main.py", CRC, 1), "wrong CRC"),
        (lambda build: falsify(zipped(build, KEPT), "main.py", SIZE, 3 << 30), "the limit is"),
    ],
    ids=["cut", "incomplete", "last entry empty", "CRC", "bomb"],
)
def test_recognises_damage(build, damage, problem):
    damage(build)
    assert problem in repair_zip(build.zip).problem
    assert listing(build.zip) == listing(zipped(build, KEPT))


def test_names_every_missing_input(build):
    build.list(KEPT + [f"a{number}=gone/{number}.py" for number in range(50)])
    with pytest.raises(WoaError, match="50 missing inputs") as refusal:
        repair_zip(build.zip)
    assert all(f"gone/{number}.py" in refusal.value.message for number in range(50))
    assert build.zip.stat().st_size == 0


def test_points_out_a_stray_space(build):
    build.list(["a=main.py "])
    with pytest.raises(WoaError, match=r"'main\.py ' \(spaces at its ends"):
        repair_zip(build.zip)


def test_asks_for_the_root_when_it_cannot_tell(build, tmp_path):
    copy = shutil.copytree(build.params.parent, tmp_path / "copy") / "app.zip"
    with pytest.raises(UsageError, match="does not lie under bazel-out"):
        repair_zip(copy)
    with pytest.raises(UsageError, match="not a folder"):
        repair_zip(copy, tmp_path / "nowhere")
    assert repair_zip(copy, build.root).repaired


def test_without_a_params_file(build, capsys):
    build.params.unlink()
    refusal = report(capsys, "zip", "repair", build.zip, code=2)["error"]
    assert "--materialize_param_files" in refusal["fix"]
    assert (
        "params is missing" in report(capsys, "zip", "repair", zipped(build, KEPT))["warnings"][0]
    )


def test_checks_free_space_for_what_the_files_shrink_to(build, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1_000_000))
    noise(build, 2)
    with pytest.raises(WoaError, match=r"needs about 2\.2 MB, and 1\.0 MB are free"):
        repair_zip(build.zip)
    (build.root / "noise").write_bytes(bytes(1 << 20))
    assert repair_zip(build.zip).repaired


@pytest.mark.slow
def test_a_full_disk_midway_leaves_the_original(build):
    original = zipped(build, KEPT).read_bytes()
    noise(build, 9)
    limit = (resource.RLIMIT_FSIZE, (3 << 20, 3 << 20))
    outcome = woa("zip", "repair", build.zip, code=1, preexec_fn=lambda: resource.setrlimit(*limit))
    assert "no room to write" in outcome.err
    assert build.zip.read_bytes() == original
    assert len(list(build.zip.parent.iterdir())) == 2


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_a_kill_midway_leaves_the_original(build, ending):
    original = zipped(build, KEPT).read_bytes()
    noise(build, 3000)
    with subprocess.Popen([sys.executable, "-m", "woa", "zip", "repair", build.zip]) as child:
        while not any(path.stat().st_size for path in build.zip.parent.glob(".woa-*")):
            assert child.poll() is None
            time.sleep(0.01)
        getattr(child, ending)()
    assert child.returncode == (-9 if ending == "kill" else 130)
    assert build.zip.read_bytes() == original
    noise(build, 1)
    assert repair_zip(build.zip).repaired
    assert len(list(build.zip.parent.iterdir())) == 2


@pytest.mark.slow
@pytest.mark.extended
def test_the_real_failure_of_the_windows_zipper(build):
    with (build.root / "large").open("wb") as file:
        file.truncate(220_000_000)
    deep = build.root.joinpath(*["a_folder_with_a_long_name"] * 11, "file")
    make_zip(deep, {"a": "b"})
    small = [*KEPT[:6], f"deep={deep.relative_to(build.root)}"]

    def run_zipper(lines):
        build.list(lines)
        build.zip.unlink()
        paths = [windows_path(build.zip), f"@{windows_path(build.params)}"]
        wine(windows_zipper(), "c", *paths, cwd=build.root)

    run_zipper(small)
    expected = listing(build.zip)
    run_zipper(small + NESTED[:1] + [f"large{number}=large" for number in range(10)])
    assert build.zip.stat().st_size == 0
    build.zip.chmod(0o444)
    outcome = wine_woa("zip", "repair", windows_path(build.zip.resolve()), "--drop-nested-zips")
    assert "dropped runfiles/tool.zip" in outcome.out
    assert listing(build.zip)[:7] == expected
    assert [m.file_size for m in zipfile.ZipFile(build.zip).infolist()[7:]] == [220_000_000] * 10
    call("unzip", "-tq", build.zip)
    assert "is sound" in woa("zip", "repair", build.zip, "--drop-nested-zips").out


@pytest.mark.slow
@pytest.mark.extended
def test_a_zip_that_bazel_built(tmp_path):
    (tmp_path / "WORKSPACE").touch()
    (tmp_path / "app.py").write_text("print('the app ran')")
    (tmp_path / "tool.py").touch()
    (tmp_path / "BUILD").write_text(
        'py_binary(name = "tool", srcs = ["tool.py"])\n'
        'py_binary(name = "app", srcs = ["app.py"], data = [":tool"])\n'
    )
    start = ["bazel", "--batch", "--nohome_rc", f"--output_user_root={tmp_path}/.out"]
    flags = ["--build_python_zip", "--spawn_strategy=local", "--materialize_param_files"]
    env = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"}
    # The app's launcher looks for `python` on PATH.
    env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), env["PATH"]])
    flags += stub_rule_flags(TOOLCHAINS / "bazel/offline")
    call(*start, "build", *flags, "//:app", cwd=tmp_path, env=env)
    path = tmp_path / "bazel-bin" / "app.zip"
    bazels = contents(path)
    assert "is sound" in woa("zip", "repair", "bazel-bin/app.zip", cwd=tmp_path).out
    path.unlink()
    path.touch(0o555)
    result = woa("zip", "repair", "bazel-bin/app.zip", "--json", cwd=tmp_path).json
    assert (result["repaired"], result["dropped"]) == (True, [])
    assert "runfiles/__main__/tool.zip" in bazels
    assert list(contents(path).items()) == list(bazels.items())
    assert call(sys.executable, path, env=env) == "the app ran\n"
