"""Sources from Debian, with real apt and a mirror on loopback."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.cli import woa, woa_here
from tests.support.pinned import digest, tar_of
from tests.support.server import Server
from tests.support.upstreams import commit
from woa.recipes.load import load_recipe
from woa.system.files import write_file

DEBIANS = tar_of({"tiny-1.0/origin.txt": b"Debian"}, "gz")
UPSTREAMS = tar_of({"tiny/origin.txt": b"upstream"}, "gz")
POOL = "pool/main/t/tiny"


def record(version, content):
    return (
        f"Package: tiny\nBinary: tiny\nVersion: {version}-1\nDirectory: {POOL}\n"
        f"Checksums-Sha256:\n {digest(content)} {len(content)} tiny_{version}.orig.tar.gz\n\n"
    )


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Its suite has a later version too, as sid may. It also serves the upstream's archive."""
    folder = tmp_path / "served"
    index = (record("1.0", DEBIANS) + record("2.0", b"later")).encode()
    release = "Suite: sid\nComponents: main\nDate: Sat, 01 Jan 2022 00:00:00 UTC\nSHA256:\n"
    files = {
        "dists/sid/Release": f"{release} {digest(index)} {len(index)} main/source/Sources\n",
        "dists/sid/main/source/Sources": index,
        f"{POOL}/tiny_1.0.orig.tar.gz": DEBIANS,
        "tiny.tar.gz": UPSTREAMS,
    }
    for name, content in files.items():
        write_file(folder / name, content)
    with Server(folder) as server:
        monkeypatch.setenv("WOA_DEBIAN_MIRROR", server.url(""))
        monkeypatch.setenv("no_proxy", "*")
        yield server


def recipe(tmp_path, mirror, sha256=None, upstream=True):
    sha256 = sha256 or digest(DEBIANS)
    text = '[build]\ncommands = [["true"]]\n[sources.tiny]\n'
    text += f'debian = {{ package = "tiny", suite = "sid", sha256 = "{sha256}" }}\n'
    if upstream:
        text += f'archive = "{mirror.url("tiny.tar.gz")}"\nsha256 = "{digest(UPSTREAMS)}"\n'
    write_file(tmp_path / "project/woa.toml", text)
    return tmp_path / "project/woa.toml"


def origin(file, *options, **keywords):
    run = woa("bootstrap", file, "--json", *options, **keywords).json
    return Path(run["workspace"], "src/tiny/origin.txt").read_text()


def test_a_host_with_apt_takes_debians_tarball_and_keeps_it(tmp_path, mirror):
    file = recipe(tmp_path, mirror)

    run = woa("bootstrap", file, "--json").json

    assert json.loads(Path(run["manifest"]).read_text())["sources"]["tiny"] == {
        "archive": "Debian sid's tarball of tiny",
        "sha256": digest(DEBIANS),
    }
    assert not any("tiny.tar.gz" in request.path for request in mirror.requests)
    woa("clean", file)
    assert origin(file, "--offline") == "Debian"


@pytest.mark.parametrize("trouble", ["another hash", "gone", "altered", "no apt"])
def test_otherwise_it_comes_from_the_upstream(tmp_path, mirror, trouble):
    file = recipe(tmp_path, mirror, digest(b"other") if trouble == "another hash" else None)
    tarball = tmp_path / "served" / POOL / "tiny_1.0.orig.tar.gz"
    if trouble == "gone":
        tarball.unlink()
    if trouble == "altered":
        tarball.write_bytes(DEBIANS[:-1] + b"x")
    assert origin(file, env={"PATH": tmp_path} if trouble == "no apt" else {}) == "upstream"


def test_the_upstream_may_be_a_git_repository(tmp_path, mirror):
    revision = commit(tmp_path / "origin", {"origin.txt": "git"})
    file = recipe(tmp_path, mirror, digest(b"other"), upstream=False)
    file.write_text(file.read_text() + f'url = "../origin"\ncommit = "{revision}"\n')
    assert origin(file) == "git"

    assert origin(recipe(tmp_path, mirror)) == "Debian"


@pytest.mark.parametrize("upstream", [True, False])
def test_a_source_that_is_nowhere_says_where_woa_looked(tmp_path, mirror, upstream):
    file = recipe(tmp_path, mirror, digest(b"other"), upstream)
    (tmp_path / "served/tiny.tar.gz").unlink()

    error = woa("build", file, "--json", code=1).json["error"]

    assert error["id"] == "download-failed"
    assert "cannot get the source tiny: Debian sid has no tarball" in error["message"]
    assert ("tiny.tar.gz" in error["message"]) == upstream
    assert "bundle" in error["fix"]


def test_offline_asks_nobody(tmp_path, mirror):
    refused = woa("build", recipe(tmp_path, mirror), "--offline", "--json", code=1)
    assert refused.error_id == "download-failed"
    assert mirror.requests == []


def test_a_bundle_takes_the_tarball_to_a_host_without_apt(tmp_path, mirror, home):
    file = recipe(tmp_path, mirror)
    file.write_text('target = "linux-x64"\n' + file.read_text())
    woa("bundle", "create", file, "-o", tmp_path / "tiny.7z")
    shutil.rmtree(home)
    mirror.stop()

    woa("bundle", "import", tmp_path / "tiny.7z")

    assert origin(file, env={"PATH": tmp_path}) == "Debian"


@pytest.mark.parametrize(
    ("change", "has_debian", "has_upstream"),
    [
        ('archive = "mine.tar"', False, True),
        ('commit = "' + "1" * 40 + '"', False, True),
        ('debian.sha256 = "' + "1" * 64 + '"', True, False),
        ('debian.suite = "duke"', True, True),
    ],
)
def test_another_revision_replaces_both_places(tmp_path, change, has_debian, has_upstream):
    (tmp_path / "woa.toml").write_text(f'extends = "tflite"\n[sources.ruy]\n{change}\n')
    ruy = load_recipe(tmp_path / "woa.toml").sources["ruy"]
    assert (bool(ruy.debian), bool(ruy.url or ruy.archive)) == (has_debian, has_upstream)


@pytest.mark.parametrize(
    "table",
    [
        'package = "-oX", suite = "sid", sha256 = "{}"',
        'package = "tiny", suite = "sid main\\ndeb", sha256 = "{}"',
        'package = "tiny", suite = "sid"',
    ],
)
def test_only_plain_names_and_a_whole_hash_reach_apt(tmp_path, table):
    debian = table.format("0" * 64)
    (tmp_path / "woa.toml").write_text(f"[cmake]\n[sources.a]\ndebian = {{ {debian} }}\n")
    assert woa_here("build", tmp_path, "--json", code=2).error_id == "bad-recipe"
