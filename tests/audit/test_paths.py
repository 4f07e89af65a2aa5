import pytest

from tests.support.archives import CRC, falsify, make_wheel, make_zip, report
from tests.support.cache import published_wheel
from tests.support.pe import library_bytes, pe_bytes
from woa.audit.paths import audit_path


def found(path, **options):
    """Each finding's id, with a question mark on a warning."""
    return [f.id + "?" * (f.severity == "warning") for f in audit_path(path, **options)]


def make_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def program(*dlls, machine="arm64", **options):
    return pe_bytes(machine, dlls, dll=False, **options)


def dll(*dlls):
    return pe_bytes("arm64", dlls)


SOUND = {"bin/a.exe": program("KERNEL32.dll", "Z.dll"), "bin/z.DLL": dll(), "README": b"MZ"}
CASES = {
    "sound": (SOUND, []),
    "missing": ({"a.exe": program("z.dll")}, ["missing-dll"]),
    "delayed": ({"a.exe": program(delayed=["z.dll"])}, ["missing-dll?"]),
    "in lib": ({"bin/a.exe": program("z.dll"), "lib/z.dll": dll()}, ["missing-dll"]),
    "in lib, indirectly": (SOUND | {"bin/z.DLL": dll("y.dll"), "y.dll": dll()}, ["missing-dll"]),
    "circle": (SOUND | {"bin/z.DLL": dll("y.dll"), "bin/y.dll": dll("z.dll")}, []),
    "plug-in": (SOUND | {"plugins/p.dll": dll("z.dll", "a.exe")}, []),
    "plug-in, missing": (SOUND | {"plugins/p.dll": dll("y.dll")}, ["missing-dll"]),
    "extension": ({"a.pyd": dll("python311.dll", "vcruntime140.dll")}, []),
    "embedded Python": ({"a.exe": program("python311.dll")}, ["missing-dll"]),
    "redistributable": ({"a.exe": program("vcruntime140.dll")}, ["redistributable?"]),
    "debug": ({"a.exe": program("ucrtbased.dll"), "ucrtbased.dll": dll()}, ["debug-runtime"]),
    "x64 DLL": (SOUND | {"bin/z.DLL": pe_bytes("x64")}, ["wrong-machine"]),
    "x64 library": (SOUND | {"lib/z.a": library_bytes("x64")}, ["wrong-machine"]),
    "Linux": (SOUND | {"bin/tool": b"\x7fELF...."}, ["wrong-machine"]),
    "launchers": ({f"t-{m}.exe": program(machine=m) for m in ("x86", "x64", "arm64")}, []),
    "leftover": ({f"t-{m}.exe": program(machine=m) for m in ("x64", "arm64")}, ["wrong-machine"]),
    "cut": ({"a.exe": program()[:-9]}, ["damaged-binary"]),
    "empty DLL": (SOUND | {"bin/z.DLL": b""}, ["damaged-binary"]),
    "case": (SOUND | {"readme": b""}, ["name-collision"]),
    "file and folder": (SOUND | {"readme/a": b""}, ["name-collision"]),
    "reserved": (SOUND | {"include/aux.h": b""}, ["name-reserved"]),
    "long": (SOUND | {"a/" * 130 + "b": b""}, ["name-too-long"]),
    "headers only": ({"a.h": b""}, ["no-binaries?"]),
}


@pytest.mark.parametrize(("files", "ids"), CASES.values(), ids=CASES)
def test_a_folder_and_its_zip_give_the_same_findings(tmp_path, files, ids):
    assert found(make_folder(tmp_path / "folder", files)) == ids
    assert found(make_zip(tmp_path / "a.zip", files)) == ids


def test_zips(tmp_path):
    backslashes = {name.replace("/", "\\"): content for name, content in SOUND.items()}
    assert found(make_zip(tmp_path / "a.nupkg", backslashes)) == []
    assert found(make_zip(tmp_path / "b.zip", SOUND | {"../a": ""})) == ["name-escapes"]
    damaged = falsify(make_zip(tmp_path / "c.zip", SOUND), "README", CRC, 1)
    assert found(damaged) == ["damaged-member"]


def test_a_program_is_audited_with_the_dlls_that_it_loads_and_nothing_else(tmp_path):
    make_folder(tmp_path, SOUND | {"bin/other.exe": program(machine="x64")})
    assert found(tmp_path / "bin/a.exe") == []
    (tmp_path / "bin/z.DLL").write_bytes(pe_bytes("x64", ["y.dll"]))
    assert found(tmp_path / "bin/a.exe") == ["wrong-machine", "missing-dll"]
    assert found(tmp_path / "bin/z.DLL", machine="x64", external_dlls=["Y*"]) == ["missing-dll?"]


def test_a_link_counts_only_inside_the_folder(tmp_path):
    make_folder(tmp_path, {"out/a.exe": program("z.dll"), "out/z1.dll": dll(), "z.dll": dll()})
    link = tmp_path / "out/z.dll"
    link.symlink_to("z1.dll")
    assert found(tmp_path / "out") == []
    for target in ("../z.dll", "gone", "z.dll", ".."):
        link.unlink()
        link.symlink_to(target)
        assert found(tmp_path / "out") == ["missing-dll", "outside-link?"]


def test_wheels_in_a_folder(tmp_path):
    wheel = make_wheel(tmp_path, {"a.pyd": dll("z.dll")})
    (tmp_path / "x-1-py3-none-any.whl").write_text("not found")
    assert found(tmp_path) == ["missing-dll", "damaged-zip"]
    assert audit_path(tmp_path)[0].message.startswith(f"{wheel.name}: z.dll")


def test_several_paths_and_patterns(tmp_path, capsys):
    make_folder(tmp_path, {"a.exe": program(), "b.exe": program("z.dll"), "c.txt": b"text"})
    assert report(capsys, "audit", tmp_path / "a.exe", make_wheel(tmp_path))["ok"]
    result = report(capsys, "audit", tmp_path / "*.exe", code=1)
    assert [path["ok"] for path in result["paths"]] == [True, False]
    assert [finding["path"] for finding in result["findings"]] == [str(tmp_path / "b.exe")]
    paths = [tmp_path / name for name in ("gone", "c.txt", "b.exe")]
    findings = report(capsys, "audit", *paths, code=2)["findings"]
    assert [f["id"] for f in findings] == ["no-such-file", "not-auditable", "missing-dll"]


@pytest.mark.slow
def test_real_pyqt_finds_its_dlls_in_the_wheel_that_it_requires(capsys):
    names = ("PyQt6==6.12.1", "PyQt6-Qt6==6.12.0")
    wheels = [published_wheel(name, "win_arm64", "3.13") for name in names]
    findings = report(capsys, "audit", *wheels)["findings"]
    assert [f for f in findings if f["path"] == str(wheels[0])] == []
