import base64
import hashlib
import random
import shutil

import pytest

from tests.support.archives import CRC, HEAD, INFO, SIZE, TAG, falsify, make_wheel, make_zip, report
from tests.support.cache import published_wheel, tensorflow_wheel
from tests.support.cli import woa
from tests.support.pe import library_bytes, pe_bytes
from woa.audit.wheel import audit_wheel
from woa.errors import UsageError

X64, PURE, ABI3 = "cp310-cp310-win_amd64", "py3-none-any", "cp39-abi3-win_arm64"
MANY = ".".join(f"a{number}" for number in range(2000))


def found(wheel):
    """Each finding's id, with a question mark on a warning."""
    return [
        f.id + "?" * (f.severity == "warning") for f in audit_wheel(wheel, excuse_optional=True)
    ]


def linking(*dlls):
    return {"a.pyd": pe_bytes("arm64", dlls)}


def launchers(*machines):
    return {f"run-{machine}.exe": pe_bytes(machine, dll=False) for machine in machines}


def extension(export):
    return pe_bytes("arm64", ["python310.dll"], exports=[export])


ABI3T = "cp315-abi3.abi3t-win_arm64"
APART = linking("zlib1.dll") | {"libs/zlib1.dll": pe_bytes()}
OPTIONAL = "a.cp310-win_amd64.pyd"
TRIED = "try:\n    from . import a\nexcept ImportError:\n    a = None\n"
BINARIES = {
    "sound": (TAG, linking("python310.dll", "KERNEL32.dll", "VCRUNTIME140.dll"), []),
    "x64 by another name": (TAG, {"a.txt": pe_bytes("x64")}, ["wrong-machine"]),
    "x86 program": (TAG, {"a.exe": pe_bytes("x86", dll=False)}, ["wrong-machine"]),
    "ARM64EC as arm64": (TAG, {"a.pyd": pe_bytes("arm64ec")}, ["wrong-machine"]),
    "ARM64EC as x64": (X64, {"a.pyd": pe_bytes("arm64ec")}, ["wrong-machine"]),
    "ARM64X as arm64": (TAG, {"a.pyd": pe_bytes("arm64x")}, []),
    "ARM64X as x64": (X64, {"a.pyd": pe_bytes("arm64x")}, ["wrong-machine"]),
    ".NET": (TAG, {"a.dll": pe_bytes("any", ["mscoree.dll"])}, []),
    "library": (TAG, {"a.lib": library_bytes("arm64", "x64")}, ["wrong-machine"]),
    "ELF": (TAG, {"a.so": b"\x7fELF...."}, ["wrong-machine"]),
    "launcher in a pure wheel": (PURE, launchers("x64"), ["wrong-machine?"]),
    "extension in a pure wheel": (PURE, linking(), ["wrong-machine"]),
    "Linux": ("cp310-cp310-linux_x86_64", {"a.so": b"\x7fELF...."}, ["not-windows?"]),
    "PE as Linux": ("cp310-cp310-linux_x86_64", linking(), ["wrong-machine", "not-windows?"]),
    "other Python": (TAG, linking("python311.dll"), ["wrong-python"]),
    "stable ABI": (ABI3, linking("python3.dll"), []),
    "not the stable ABI": (ABI3, linking("python39.dll"), ["wrong-python"]),
    "free threads": ("cp313-cp313t-win_arm64", linking("python313t.dll"), []),
    "not free threads": ("cp313-cp313t-win_arm64", linking("python313.dll"), ["wrong-python"]),
    "any Python": ("py3-none-win_arm64", linking("python310.dll"), ["wrong-python"]),
    "missing": (TAG, linking("zlib1.dll"), ["missing-dll"]),
    "delayed": (TAG, {"a.pyd": pe_bytes(delayed=["zlib1.dll"])}, ["missing-dll?"]),
    "delayed and not": (
        TAG,
        linking("zlib1.dll") | {"b.pyd": pe_bytes(delayed=["zlib1.dll"])},
        ["missing-dll"],
    ),
    "plug-in": (TAG, {"plugins/a.dll": pe_bytes("arm64", ["z.dll"])}, ["missing-dll?"]),
    "not a plug-in": (TAG, {"a.dll": pe_bytes("arm64", ["z.dll"])}, ["missing-dll"]),
    "Microsoft's ARM64 runtime": (TAG, {"vcruntime140_1.dll": pe_bytes("arm64ec")}, []),
    "launchers": (PURE, launchers("x86", "x64", "arm64"), []),
    "launchers without ARM64": (PURE, launchers("x86", "x64"), ["wrong-machine?"]),
    "launchers in a tagged wheel": (TAG, launchers("x86", "x64", "arm64"), []),
    "a leftover twin": (TAG, launchers("x64", "arm64"), ["wrong-machine"]),
    "optional": (PURE, {OPTIONAL: pe_bytes("x64", ["python310.dll"])}, ["optional-extension?"]),
    "optional, with source": (PURE, {OPTIONAL: pe_bytes("x64"), "a.py": ""}, []),
    "optional, tried": (PURE, {OPTIONAL: pe_bytes("x64"), "b.py": TRIED}, []),
    **{
        f"optional, {name}": (PURE, {OPTIONAL: pe_bytes("x64"), **files}, ["optional-extension?"])
        for name, files in {
            "imported outright": {"b.py": "import a"},
            "tried elsewhere": {"c/b.py": TRIED},
            "beside what is not Python": {"b.py": "a a\0"},
        }.items()
    },
    "plug-ins": (TAG, {"plugins/a.dll": pe_bytes("arm64", ["y.dll", "z.dll"])}, ["missing-dll?"]),
    "optional, misnamed": (PURE, {OPTIONAL: pe_bytes("arm64")}, ["wrong-machine"]),
    "optional, mislinked": (
        PURE,
        {OPTIONAL: pe_bytes("x64", ["python39.dll"])},
        ["wrong-machine", "wrong-python"],
    ),
    "carried": (TAG, linking("ZLIB1.dll") | {"zlib1.DLL": pe_bytes()}, []),
    "carried in platlib": (TAG, linking("z.dll") | {"demo-1.0.data/platlib/z.dll": pe_bytes()}, []),
    "carried out of reach": (TAG, APART, ["missing-dll"]),
    "carried, and found": (TAG, APART | {"b.py": "os.add_dll_directory(libs)"}, []),
    "carried, and loaded by another": (TAG, APART | {"libs/b.pyd": pe_bytes()}, []),
    "carried text": (
        TAG,
        linking("zlib1.dll") | {"zlib1.dll": "a link"},
        ["missing-dll", "damaged-binary"],
    ),
    "text in a pure wheel": (PURE, {"data/fake.exe": "text"}, ["damaged-binary?"]),
    "import library": (TAG, {"z.dll": library_bytes("arm64")}, ["damaged-binary"]),
    "program as an extension": (TAG, {"a.pyd": pe_bytes(dll=False)}, ["wrong-file-type"]),
    "symbol": (TAG, linking("z.dll") | {"z.dll": pe_bytes(exports=["f"])}, ["missing-symbol"]),
    "manifest": (TAG, {"a.pyd": pe_bytes(manifest=b"<assembly")}, ["bad-manifest"]),
    "both stable ABIs": (ABI3T, linking("python3t.dll"), []),
    "only one stable ABI": (ABI3T, linking("python3.dll"), ["wrong-python"]),
    "abi3t too early": ("cp314-abi3-win_arm64", linking("python3t.dll"), ["wrong-python"]),
    "stable ABI for one version": (
        ABI3,
        {"a.cp39-win_arm64.pyd": pe_bytes()},
        ["extension-suffix"],
    ),
    "init": (TAG, {"a.pyd": extension("PyInit_a"), "b.py": "import a"}, []),
    "export hook": (TAG, {"a.pyd": extension("PyModExport_a"), "b.py": "import a"}, []),
    "init of a package": (TAG, {"a/__init__.pyd": extension("PyInit_a")}, []),
    "init of another": (TAG, {"a.pyd": extension("PyInit_b")}, ["extension-init"]),
    "init, mangled": (TAG, {"a.pyd": extension("_Z8PyInit_av")}, ["extension-init"]),
    "no init": (TAG, {"a.pyd": extension("f"), "b.py": "import a"}, ["extension-init"]),
    "redistributable": (TAG, linking("MSVCP140.dll"), ["redistributable?"]),
    "debug": (TAG, linking("ucrtbased.dll") | {"ucrtbased.dll": pe_bytes()}, ["debug-runtime"]),
    "suffix": (TAG, {"a.cp310-win_amd64.pyd": pe_bytes()}, ["extension-suffix"]),
    "right suffix": (TAG, {"a.cp310-win_arm64.pyd": pe_bytes()}, []),
    "cut": (TAG, {"a.dll": pe_bytes("x64")[:-9]}, ["wrong-machine", "damaged-binary"]),
    "empty extension": (TAG, {"a.pyd": b""}, ["damaged-binary"]),
}


@pytest.mark.parametrize(("tag", "files", "ids"), BINARIES.values(), ids=BINARIES)
def test_binaries(tmp_path, tag, files, ids):
    assert found(make_wheel(tmp_path, files, tag=tag)) == ids


CAUGHT = "try:\n    {}\nexcept ImportError:\n    pass\n"
OPTIONAL_IF = {
    CAUGHT.format("from . import a"): True,
    CAUGHT.format("from demo.a import f"): True,
    CAUGHT.format("import_module('.a', __name__)"): True,
    "with suppress(OSError, ImportError):\n    import demo.a": True,
    "def f():\n try:\n  from . import a\n except:\n  pass": True,
    "": False,
    "from . import a": False,
    CAUGHT.format("import a"): False,
    CAUGHT.format("def f(): from . import a"): False,
    TRIED + "from .a import f": False,
    TRIED + "importlib.import_module('demo.a')": False,
    TRIED.replace("a = None", "raise ImportError('advice')"): False,
    TRIED.replace("a = None", "sys.exit(1)"): False,
    TRIED.replace("ImportError", "ModuleNotFoundError"): False,
    "try:\n    import fast\nexcept ImportError:\n    from . import a": False,
}


@pytest.mark.parametrize(("source", "is_optional"), OPTIONAL_IF.items())
def test_only_a_module_that_the_code_does_without_may_lack_a_dll(tmp_path, source, is_optional):
    files = {"demo/a.pyd": pe_bytes("arm64", ["b.dll"]), "demo/b.dll": pe_bytes("arm64", ["c.dll"])}
    files |= {"demo/__init__.py": source, "demo/tests/t.py": "import demo.a"}
    wheel = make_wheel(tmp_path, files)
    assert found(wheel) == ["missing-dll" + "?" * is_optional]
    # As a build audits it.
    assert [finding.severity for finding in audit_wheel(wheel)] == ["error"]
    shared = files | {"demo/needed.pyd": pe_bytes("arm64", ["b.dll"])}
    assert found(make_wheel(tmp_path, shared)) == ["missing-dll"]


@pytest.mark.parametrize(
    ("requirement", "ids"),
    [
        ("Demo-Qt6>=6", ["required-dll?"]),
        ("demo-qt6; sys_platform == 'win32'", ["required-dll?"]),
        ("demo-qt6; sys_platform == 'linux'", ["missing-dll"]),
        ("demo-qt6; extra == 'gui'", ["missing-dll"]),
        ("numpy", ["missing-dll"]),
    ],
)
def test_a_dll_that_is_named_like_a_requirement(tmp_path, requirement, ids):
    assert found(make_wheel(tmp_path, linking("Qt6Core.dll"), requires=[requirement])) == ids


@pytest.mark.parametrize(
    ("name", "dll", "ids"),
    [
        (f"qt6-2-{TAG}", "Qt6Core.dll", []),
        (f"qt6-2-{TAG}", "other.dll", ["missing-dll"]),
        (f"qt6-1-{TAG}", "Qt6Core.dll", ["required-dll"]),
        (f"qt6-2-{X64}", "Qt6Core.dll", ["required-dll"]),
        (f"unrelated-2-{TAG}", "Qt6Core.dll", ["required-dll"]),
    ],
)
def test_a_required_wheel_that_is_at_hand_is_read(tmp_path, name, dll, ids):
    other = make_wheel(tmp_path, {f"bin/{dll}": pe_bytes()}).rename(tmp_path / f"{name}.whl")
    wheel = make_wheel(tmp_path, linking("Qt6Core.dll"), requires=["qt6>=2"])
    assert [finding.id for finding in audit_wheel(wheel, others=[other])] == ids


def test_finds_tables_deep_inside_a_large_member(tmp_path):
    binary = pe_bytes("arm64ec", ["zlib1.dll"], padding=random.Random(0).randbytes(999) * 5000)
    machine, dll = audit_wheel(make_wheel(tmp_path, {"a.pyd": binary}))
    assert machine.message.startswith("a.pyd is arm64ec")
    assert dll.message.startswith("zlib1.dll, needed by a.pyd")


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["a/", "a/b", "console.py", "a/.hidden", "a..b/com10", "ß", "SS", "x" * 150], []),
        (["demo-1.0.data/", "demo-1.0.data/scripts/", "demo-1.0.data/scripts/a", "a"], []),
        (["a.py", "A.py"], ["name-collision"]),
        (["é", "É"], ["name-collision"]),
        (["a/x", "A/y", "A/z"], ["name-collision"]),
        (["a", "A/b"], ["name-collision"]),
        (["a/b", "a/./b"], ["name-collision"]),
        (["a", "demo-1.0.data/purelib/a"], ["name-collision"]),
        (
            ["aux.py", "a/CON/b", "a/Com1.tar.gz", "nul", "b.", "c /d", "e?", "f/g:h"],
            ["name-reserved"] * 8,
        ),
        (
            ["../a", "/b", "C:/c", "d/../../e", "..\\f", "demo-1.0.data/data/../g"],
            ["name-escapes"] * 6,
        ),
        (["demo-1.0.data/other/a"], ["name-scheme"]),
        (["a/" * 30_000 + "b", "a" + " " * 60_000 + "b"], ["name-too-long"] * 2),
        (["a/" * 100 + "b"], ["name-too-long?"]),
        (["a/" * 125 + "b", "c" * 256], ["name-too-long"] * 2),
    ],
)
def test_names(tmp_path, names, ids):
    assert found(make_wheel(tmp_path, dict.fromkeys(names, ""))) == ids


@pytest.mark.parametrize(
    ("edit", "id"),
    [
        (lambda name, digest, size: [[name, digest[:-2] + "AA", size]], "record-hash"),
        (lambda name, digest, size: [[name, digest, size + 1]], "record-hash"),
        (lambda name, digest, size: [[name, "", ""]], "record-hash"),
        (lambda name, digest, size: [[name, "md5=AAAA", size]], "record-hash"),
        (lambda *row: [row, [row[0], "sha256=AAAA", 1]], "record-hash"),
        (lambda *row: [], "record-unlisted"),
        (lambda *row: [row, ["gone.py", "sha256=AAAA", 1]], "record-missing"),
    ],
)
def test_record(tmp_path, edit, id):
    assert found(make_wheel(tmp_path, record=lambda rows: edit(*rows[0]) + rows[1:])) == [id]


@pytest.mark.parametrize(
    ("files", "id"),
    [
        ({f"{INFO}/RECORD": None}, "record-unreadable"),
        ({f"{INFO}/RECORD": b"\xff\xfe"}, "record-unreadable"),
        ({f"{INFO}/WHEEL": f"Wheel-Version: 1.0\nTag: {X64}\n"}, "tag-mismatch"),
        ({f"{INFO}/WHEEL": "Wheel-Version: 1.0\nTag: nonsense\n"}, "tag-mismatch"),
        ({f"{INFO}/WHEEL": f"Wheel-Version: 2.0\nTag: {TAG}\n"}, "metadata"),
        ({f"{INFO}/WHEEL": f"Wheel-Version: 1.0\nTag: {MANY}-{MANY}-{MANY}"}, "tag-mismatch"),
        ({f"{INFO}/WHEEL": None}, "metadata"),
        ({f"{INFO}/METADATA": HEAD.replace("1.0", "2.0")}, "metadata"),
        ({f"{INFO}/METADATA": "\ufeff" + HEAD}, "metadata"),
        ({f"{INFO}/METADATA": HEAD + "Requires-Dist: a >= one\n"}, "metadata"),
        ({"other-1.0.dist-info/METADATA": ""}, "metadata"),
    ],
)
def test_the_dist_info_folder(tmp_path, files, id):
    assert found(make_wheel(tmp_path, files)) == [id]


def test_record_may_be_in_any_order_and_use_a_stronger_hash(tmp_path):
    def edit(rows):
        digest = base64.urlsafe_b64encode(hashlib.sha512(b"").digest()).decode().rstrip("=")
        return [["empty", f"sha512={digest}", 0], *rows[-2::-1], rows[0]]

    assert found(make_wheel(tmp_path, {"empty": ""}, record=edit)) == []


def test_every_problem_in_one_pass(tmp_path, capsys):
    files = {
        "a.pyd": pe_bytes("x64", ["python39.dll", "gone.dll"]),
        "aux.py": "",
        "crc": "",
        "more": "ab",
    }
    wheel = make_wheel(tmp_path, files, record=lambda rows: rows[1:])
    make_zip(wheel, {"aux.py": ""}, mode="a")
    falsify(falsify(wheel, "crc", CRC, 1), "more", SIZE, 1)
    result = report(capsys, "wheel", "audit", wheel, code=1)
    assert not result["ok"]
    assert " ".join(sorted(finding["id"] for finding in result["findings"])) == (
        "damaged-member damaged-member missing-dll name-collision name-reserved record-unlisted "
        "record-unlisted "
        "wrong-machine wrong-python"
    )


def test_warnings_alone_pass(tmp_path, capsys):
    assert report(capsys, "wheel", "audit", make_wheel(tmp_path, linking("msvcp140.dll")))["ok"]


def test_a_renamed_file_is_no_wheel(tmp_path):
    with pytest.raises(UsageError, match="not the name of a wheel"):
        audit_wheel(make_wheel(tmp_path).rename(tmp_path / "demo (1).whl"))


def test_random_damage_is_found_or_harmless(tmp_path):
    chance, caught = random.Random(9), 0
    wheel = make_wheel(tmp_path, linking("python310.dll"))
    original = wheel.read_bytes()
    for _ in range(150):
        data = bytearray(original)
        data[chance.randrange(len(data))] ^= chance.randrange(1, 256)
        wheel.write_bytes(data)
        try:
            caught += bool(audit_wheel(wheel))
        except UsageError:
            caught += 1
    assert caught > 100


@pytest.mark.slow
@pytest.mark.parametrize("requirement", ["numpy==2.3.0", "markupsafe==3.0.3"])
def test_real_arm64_wheels_pass(requirement):
    assert audit_wheel(published_wheel(requirement, "win_arm64", "3.11")) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("requirement", "ids"),
    [
        ("pip==25.2", set()),
        ("setuptools==80.9.0", set()),
        # Its helpers that attach to a process exist only for x86 and x64.
        ("debugpy==1.8.23", {"wrong-machine?", "redistributable?"}),
        ("PyQt6==6.12.1", {"required-dll?", "redistributable?"}),
        ("ai-edge-litert==2.4.1", {"missing-dll?", "redistributable?"}),
    ],
)
def test_real_wheels_that_work_pass(requirement, ids):
    assert set(found(published_wheel(requirement, "win_arm64", "3.13"))) == ids


@pytest.mark.slow
def test_real_numba_passes_without_the_dll_of_an_optional_module(capsys):
    wheel = published_wheel("numba==0.68.1", "win_arm64", "3.14")
    for command in (["audit"], ["wheel", "audit"]):
        findings = report(capsys, *command, wheel)["findings"]
        assert [f["message"][:9] for f in findings if f["id"] == "missing-dll"] == ["tbb12.dll"]


@pytest.mark.slow
def test_a_real_wheel_for_both_stable_abis_passes():
    wheel = published_wheel("cryptography==51.0.1", "win_arm64", "3.15")
    assert "abi3.abi3t" in wheel.name
    assert found(wheel) == []


@pytest.mark.slow
@pytest.mark.extended
def test_real_tensorflow_passes_as_x64_and_fails_as_arm64(tmp_path):
    assert found(tensorflow_wheel()) == ["redistributable?"]
    relabelled = tmp_path / tensorflow_wheel().name.replace("amd64", "arm64")
    shutil.copy(tensorflow_wheel(), relabelled)
    findings = woa("wheel", "audit", relabelled, "--json", code=1).json["findings"]
    relabelled.unlink()
    assert findings[0]["id"] == "tag-mismatch"
    wrong = [f["message"].split()[0] for f in findings if f["id"] == "wrong-machine"]
    assert {name.rpartition(".")[2] for name in wrong} == {"pyd", "so", "lib"}
    refusal = woa(
        "wheel", "fix", tensorflow_wheel(), "-o", tmp_path, "--platform=win_arm64", code=1
    )
    assert f"and {len(wrong) - 20} more" in refusal.err
