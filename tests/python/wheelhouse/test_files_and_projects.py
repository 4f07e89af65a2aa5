"""Requirements files, lock files and projects, with the real uv against an index on loopback."""

import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.server import Server
from tests.support.wheelhouse import (
    fill,
    isolate_pip,
    make_wheel,
    origins,
    project_giving,
    sdist_giving,
    serving,
    write_index,
    write_project,
)
from woa.errors import WoaError
from woa.system.files import sha256_of, walk

pytestmark = pytest.mark.slow
ARM = "cp314-cp314-win_arm64"
APP = """
[project]
name = "app"
version = "1.0"
dependencies = ["lib", "on-linux; sys_platform == 'linux'"]
optional-dependencies = { test = ["tester"], all = ["App[test]"] }
"""


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    isolate_pip(monkeypatch)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def index(tmp_path):
    return tmp_path / "index"


def from_file(text, name="r.txt", **options):
    Path(name).write_text(text)
    return fill("out", requirement_files=[Path(name)], **options)


def pinned(path):
    name, version = path.name.removesuffix(".tar.gz").split("-")[:2]
    return f"{name}=={version} --hash=sha256:{sha256_of(path)}\n"


def test_pip_installs_the_folder_from_its_hashed_list(tmp_path, index):
    make_wheel(index, "app", requires=["lib[fast]"])
    for version in ("1.0", "2.0"):
        make_wheel(index, "lib", version, tag=ARM)
    write_index(index)
    with Server(index, login="me:hunter2") as server, pytest.MonkeyPatch.context() as patch:
        patch.delenv("PIP_NO_INDEX")
        address = server.url("simple/").replace("://", "://me:${TOKEN}@")
        Path("r.txt").write_text(f"-i {address}\r\napp\r\n", "utf-16")
        Path("c.txt").write_text("lib<2\nunused==1")
        arguments = ["-r", "r.txt", "-c", "c.txt", "-o", "out", "--json"]
        report = woa("wheelhouse", *arguments, env={"TOKEN": "hunter2"}).json
    listing = Path(report["list"])
    assert listing.read_text().endswith("".join(map(pinned, sorted(Path("out").glob("*.whl")))))
    target = ["--platform=win_arm64", "--python-version=3.14", "--only-binary=:all:"]
    command = listing.read_text().splitlines()[1].split()[1:]
    call(sys.executable, "-m", *command, *target, "--target", tmp_path / "site", cwd="out")
    assert (tmp_path / "site/lib-1.0.dist-info").is_dir()
    woa("wheelhouse", "-r", listing, "-o", "out", "--check")


def test_hashes_choose_the_file_or_fail_it(index, monkeypatch):
    plain, _ = make_wheel(index, "lib"), make_wheel(index, "lib", tag=ARM)
    for name in ("changed", "held", "unhashed"):
        make_wheel(index, name)
    wrong = f"==1.0 --hash=sha256:{'0' * 64}\n"
    held = pinned(index / make_wheel(Path("out"), "held", files={"other.py": ""}).name)
    with serving(index, monkeypatch):
        outcome = from_file(f"--require-hashes\n{pinned(plain)}changed{wrong}{held}unhashed")
    assert [wheel.path.name for wheel in outcome.wheels] == [plain.name]
    assert {failure.package: failure.id for failure in outcome.failures} == {
        "changed": "wrong-hash",
        "held": "wrong-hash",
        "unhashed": "missing-hash",
    }


def test_a_wheel_that_was_built_from_a_hashed_archive_is_kept(tmp_path, index, monkeypatch):
    sdist = sdist_giving(index, make_wheel(tmp_path, "pure"))
    with serving(index, monkeypatch):
        assert origins(from_file(pinned(sdist))) == {"pure 1.0": "cross-built"}
        assert origins(from_file(pinned(sdist))) == {"pure 1.0": "found"}
        (failure,) = from_file(f"pure --hash=sha512:{'0' * 128}").failures
    assert failure.id == "wrong-hash"


def test_a_lock_file_that_uv_wrote_is_followed_without_resolving(index, monkeypatch):
    make_wheel(index, "app", requires=["lib", "on-linux; sys_platform == 'linux'"])
    make_wheel(index, "on-linux")
    for tag in (ARM, "cp314-cp314-win_amd64"):
        wheel = make_wheel(index, "lib", tag=tag)
    with serving(index, monkeypatch) as server:
        options = ["--universal", "--python-version=3.14", f"--python={sys.executable}"]
        options += ["--no-cache", "--no-config", f"--default-index={server.url('simple/')}"]
        call(find_uv_bin(), "pip", "compile", "-", *options, "-o", "pylock.toml", input="app")
        server.requests.clear()
        assert list(origins(fill("out", "pylock.toml"))) == ["app 1.0", "lib 1.0"]
        assert len(server.requests) == 2
        make_wheel(index, "lib", tag=wheel.stem[8:], files={"changed.py": ""})
        (failure,) = fill("x64", "pylock.toml", platform="win_amd64").failures
    assert (failure.package, failure.id) == ("lib", "wrong-hash")
    assert set(origins(fill("out", "pylock.toml", offline=True)).values()) == {"found"}


@pytest.mark.parametrize(
    ("head", "id"),
    [
        ('lock-version = "2.0"', "bad-lock"),
        ('lock-version = "1.0"\nenvironments = ["sys_platform == \'linux\'"]', "bad-lock"),
        ('lock-version = "1.0"\nrequires-python = ">=3.15"', "unsupported-python"),
    ],
)
def test_a_lock_file_for_something_else(head, id):
    with pytest.raises(WoaError) as caught:
        from_file(f'{head}\ncreated-by = "test"\npackages = []', "pylock.toml")
    assert caught.value.id == id


@pytest.mark.parametrize("lines", ['name = "Mon Café"', "", 'name = "app"\nversion = "next"'])
def test_a_project_with_a_bad_name_or_version(lines):
    Path("pyproject.toml").write_text(f"[project]\n{lines}", "utf-8")
    with pytest.raises(WoaError) as caught:
        fill("out", ".")
    assert caught.value.id == "bad-value"


@pytest.mark.parametrize("argument", ["pyproject.toml[all]", ".[all]"])
def test_an_application_stands_for_its_requirements(index, monkeypatch, argument):
    for name in ("lib", "tester", "app", "pyproject-toml"):
        make_wheel(index, name, "9.0")
    Path("pyproject.toml").write_text(APP, "utf-8-sig")
    with serving(index, monkeypatch):
        report = woa("wheelhouse", argument, "-o", "out", "--json").json
    got = {wheel["package"]: wheel["required_by"] for wheel in report["wheels"]}
    assert got == {"lib": ["app"], "tester": ["app"]}


def test_a_project_is_built_and_its_folder_stays_as_it_was(tmp_path, index, monkeypatch):
    wheel = make_wheel(tmp_path, "app", requires=["lib"])
    project = project_giving(tmp_path / "app", wheel, "open('left-behind', 'w')", APP)
    for name in ("lib", "app"):
        make_wheel(index, name, "9.0")
    before = list(walk(project))
    with serving(index, monkeypatch):
        lacking = fill("out", project, check=True).missing
        assert {it.package: it.action for it in lacking} == {"app": "build", "lib": "download"}
        report = woa("wheelhouse", "app", "-o", "out", "--json").json
        assert [(it["version"], it["origin"]) for it in report["wheels"]] == [
            ("1.0", "cross-built"),
            ("9.0", "downloaded"),
        ]
        assert fill("out", project, check=True).ok
        assert list(origins(from_file("-e ./app"))) == ["app 1.0", "lib 9.0"]
        outcome = fill("only", requirement_files=[project / "pyproject.toml"])
    assert list(origins(outcome)) == ["lib 9.0"]
    assert list(walk(project)) == before


def test_requirements_that_only_the_backend_knows(tmp_path, index):
    make_wheel(index, "lib")
    project = project_giving(tmp_path / "app", make_wheel(tmp_path, "app", requires=["lib"]))
    outcome = fill("out", requirement_files=[project / "pyproject.toml"], find_links=[index])
    assert list(origins(outcome)) == ["lib 1.0"]


def test_a_projects_own_package_is_not_looked_up():
    write_project(Path(), {"pyproject.toml": APP + "[tool.uv.sources]\nLib = {workspace = true}"})
    with pytest.raises(WoaError) as caught:
        fill("out", ".")
    assert caught.value.id == "not-on-an-index"


def test_a_project_that_excludes_the_default_python_is_told_of_the_option():
    Path("pyproject.toml").write_text(APP + 'requires-python = "<3.12"')
    with pytest.raises(WoaError) as caught:
        fill("out", ".")
    assert (caught.value.id, "--python" in caught.value.fix) == ("unsupported-python", True)
