"""Bad input is refused before anything is fetched or written."""

import pytest

from tests.support.pe import pe_bytes
from tests.support.wheelhouse import fill, isolate_pip, make_wheel
from woa.errors import UsageError
from woa.python.resolve.requirements import parse_requirement
from woa.python.root import WindowsPython
from woa.python.target import PythonTarget
from woa.system.files import write_file

TARGET = PythonTarget.parse("3.10.11", "WIN-ARM64")


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    isolate_pip(monkeypatch)
    monkeypatch.chdir(tmp_path)


def python_root(folder, version="3.10", include="include", dll="python310.dll"):
    write_file(folder / include / "Python.h", "")
    write_file(folder / include / "patchlevel.h", f'#define PY_VERSION   "{version}.4"\r\n')
    write_file(folder / dll, pe_bytes("x64"))
    return folder


@pytest.mark.parametrize(
    ("requirement", "options", "said"),
    [
        ("numpy=1.26", {}, "not a requirement"),
        ("", {}, "not a requirement"),
        ("--index-url=x", {}, "not a requirement"),
        ("six\n--pre", {}, "not a requirement"),
        ("six @ git+file:///six", {}, "not at an http"),
        ("absent-1-py3-none-any.whl", {}, "there is no file"),
        ("text-1-py3-none-any.whl", {}, "text-1-py3-none-any.whl"),
        ("x64-1.0-cp310-cp310-win_amd64.whl", {}, "does not install on Python 3.14 on win_arm64"),
        ("pyproject.toml", {}, "there is no file"),
        ("setup.py", {}, "there is no file"),
        ("./uv.lock", {}, "not a kind of file"),
        (".", {}, "neither a pyproject.toml nor a setup.py"),
        ("six", {"python": "3.12t"}, "no free-threaded"),
        ("six", {"python": "3.1"}, "not a version of Python"),
        ("six", {"python": "python.exe"}, "not a version of Python"),
        ("six", {"platform": "linux_x86_64"}, "unknown platform"),
        ("six", {"from_source": [":all:"]}, "not the name of a package"),
    ],
)
def test_refusals(tmp_path, requirement, options, said):
    make_wheel(tmp_path, "x64", tag="cp310-cp310-win_amd64")
    for name in ("text-1-py3-none-any.whl", "uv.lock"):
        (tmp_path / name).write_text("six")
    with pytest.raises(UsageError, match=said):
        fill(tmp_path / "out", requirement, **options)
    assert not (tmp_path / "out").exists()


def test_folders_must_be_folders(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match="file is not a folder"):
        fill(tmp_path / "file", "six")
    with pytest.raises(UsageError, match="absent is not a folder"):
        fill(tmp_path / "out", "six", find_links=[tmp_path / "absent"])


def test_paths_extras_and_addresses(tmp_path):
    wheel = make_wheel(tmp_path / "me@work", "My-App")
    requirement = parse_requirement(f"me@work/{wheel.name}[a,b]", TARGET)
    assert (requirement.name, requirement.extras) == ("my-app", {"a", "b"})
    assert requirement.url == wheel.as_uri()
    assert parse_requirement(f"my-app @ {wheel.as_uri()}", TARGET).url == wheel.as_uri()
    assert parse_requirement(" jaraco.zip ", TARGET).name == "jaraco.zip"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"version": "3.11"}, "is Python 3.11, not 3.10"),
        ({"include": "elsewhere"}, "no include/Python.h"),
        ({"dll": "python3.dll"}, "no python310.dll"),
    ],
)
def test_the_wrong_python_root(tmp_path, options, said):
    with pytest.raises(UsageError, match=said):
        fill(tmp_path / "out", "six", python="3.10", python_root=python_root(tmp_path, **options))


def test_a_nuget_package_in_another_letter_case(tmp_path):
    root = python_root(tmp_path / "tools", include="Include", dll="PYTHON310.DLL")
    (root / "python.exe").touch()
    assert WindowsPython.inside(tmp_path, TARGET) == WindowsPython(
        root / "Include", root / "PYTHON310.DLL"
    )
