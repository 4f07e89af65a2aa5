import random
import shutil
from dataclasses import replace
from itertools import product

import py7zr
import pytest

from tests.support.bundles import serve_kit, serve_msys2
from tests.support.cache import call, pip
from tests.support.cli import woa_here
from tests.support.upstreams import WHEEL, commit, numpy_wheel
from woa.bundle.archive import Index, unpack_verified, write_bundle
from woa.bundle.kit import own_wheel
from woa.sources.git import git_on_path
from woa.sources.mirror import Mirror, merge_mirror
from woa.store.pins import Pin
from woa.system.files import sha256_of, walk
from woa.system.home import Home
from woa.system.progress import SILENT


@pytest.mark.slow
def test_an_x64_hosts_bundle_takes_a_kit_through_with_the_servers_stopped(upstreams):
    serve_msys2(upstreams)
    serve_kit(upstreams)
    upstreams.write_recipe("wheel.runtime = []")
    upstreams.use_host("x64", upstreams.folder / "x64")
    upstreams.woa("bootstrap")
    cached = "repository-cache/content_addressable/sha256/abc/file"
    (upstreams.home / cached).parent.mkdir(parents=True)
    (upstreams.home / cached).write_text("a dependency of Bazel's")
    links = numpy_wheel(upstreams.folder / "links").parent
    bundle = upstreams.folder / "stick/tf.7z"

    made = upstreams.woa("bundle create", "-o", bundle, "--find-links", links, "--json").json

    assert [line.split()[0] for line in made["missing"]] == [
        *("Visual", "whatever", "tf.toml", "pins.toml:")
    ]
    assert {path.name for path in bundle.parent.iterdir()} == {"tf.7z", "bootstrap.ps1", "woa-kit"}
    assert len(list(bundle.parent.glob("woa-kit/wheels/[wt][oy][ap]*.whl"))) == 2  # woa, typer
    assert "Everything is Ok" in call("7z", "t", bundle)

    upstreams.server.stop()
    for gone in ("git", "x64", "links"):
        shutil.rmtree(upstreams.folder / gone)
    upstreams.use_host("arm64", upstreams.folder / "kit")
    upstreams.host.environ["PATH"] = "/nowhere"
    for _ in range(2):
        upstreams.run("bundle", "import", bundle)
    upstreams.woa("bootstrap")

    assert not {"build-bazel", "build-numpy"} & set(upstreams.called())
    runtime, pacman = (call["args"] for call in upstreams.calls("pacman"))
    assert (runtime[0], runtime[4:]) == ("-U", ["msys2-runtime-2-1-x86_64.pkg.tar.zst"])
    assert pacman[0] == "-U" and {name.split("-")[0] for name in pacman[4:]} == {
        *("zip", "unzip", "patch", "diffutils", "git", "perl", "libdb", "libcurl", "gnupg")
    }
    assert all(
        "--no-index" in c["args"] or "--no-deps" in c["args"]
        for c in upstreams.calls("pip-install")
    )
    assert (upstreams.home / cached).is_file()
    assert {path.name.partition("-")[0] for path in upstreams.home.glob("wheels/*.whl")} == {
        *("numpy", "six", "wheel", "setuptools", "packaging", "keras_preprocessing", "protobuf"),
        *("tensorboard", "portpicker", "dill", "tblib"),
    }
    upstreams.woa("build", "--offline")
    assert (upstreams.folder / "dist" / WHEEL).is_file()


@pytest.mark.slow
def test_a_linux_host_says_what_it_could_not_pack(upstreams):
    serve_kit(upstreams)
    upstreams.write_recipe("wheel.runtime = []\npython.requirements = ['no-such-package']")
    upstreams.use_host("x64", upstreams.home, "linux")
    links = numpy_wheel(upstreams.folder / "links").parent

    said = upstreams.woa("bundle create", "-o", "tf.7z", "--find-links", links).out

    for gap in ("Visual Studio 2019", "MSYS2's packages", "cross-built Bazel", "no-such-package"):
        assert gap in said.partition("Not in the bundle")[2]
    assert any("LLVM-14.0.0-woa64.zip" in name for name in py7zr.SevenZipFile("tf.7z").getnames())


@pytest.mark.slow
def test_the_kits_wheel_of_woa_works(tmp_path):
    pip("install", "--no-deps", "--target", tmp_path / "site", own_wheel(tmp_path))
    plan = ("build", "tensorflow", "--dry-run", "--host", "windows-arm64")
    said = call(tmp_path / "site/bin/woa", *plan, cwd=tmp_path, env={"PYTHONPATH": "site"})
    assert "site/woa/_data/patches/bazel/" in said


@pytest.fixture
def pack(tmp_path):
    def pack(members=None, **changes):
        contents = {"downloads/tool/tool.bin": random.randbytes(5000), "wheels/a.whl": b"a" * 5000}
        paths = {}
        for index, (name, data) in enumerate((contents | (members or {})).items()):
            paths[name] = tmp_path / str(index)
            paths[name].write_bytes(data)
        hashes = {name: sha256_of(path) for name, path in paths.items()}
        pin = Pin("tool", "1", "any", ("tool.bin",), hashes["downloads/tool/tool.bin"])
        index = Index(
            1, "0.1.0", "tensorflow", "linux-x64", {"downloads/tool/tool.bin": pin}, hashes
        )
        changes = {key: change(getattr(index, key)) for key, change in changes.items()}
        write_bundle(tmp_path / "bundle.7z", replace(index, **changes), paths, SILENT)
        return tmp_path / "bundle.7z"

    return pack


def kept_in(home):
    return [path.name for path in walk(home) if path.suffix != ".lock"]


def test_what_is_compressed_already_is_stored(pack, home):
    bundle = pack()
    assert (bundle.parent / "0").read_bytes() in bundle.read_bytes()
    assert bundle.stat().st_size < 6000
    assert woa_here("bundle", "import", bundle, "--json").json["recipe"] == "tensorflow"
    assert kept_in(home) == ["tool.bin", "a.whl"]


@pytest.mark.parametrize(("texts", "empty", "noise"), list(product((0, 1), (0, 1), (0, 1, 3))))
def test_any_mix_of_members_comes_back(tmp_path, texts, empty, noise):
    rng = random.Random(noise)
    contents = [b"a" * 900] * texts + [b""] * empty
    contents += [rng.randbytes(rng.randrange(600, 3000)) for _ in range(noise)]
    members = {f"wheels/{number}": tmp_path / str(number) for number in range(len(contents))}
    for path, data in zip(members.values(), contents, strict=True):
        path.write_bytes(data)
    hashes = {name: sha256_of(path) for name, path in members.items()}
    index = Index(1, "0.1.0", "tensorflow", "linux-x64", {}, hashes)

    write_bundle(tmp_path / "bundle.7z", index, members, SILENT)

    assert unpack_verified(tmp_path / "bundle.7z", tmp_path / "out", SILENT) == index


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"files": lambda files: files | {"wheels/a.whl": "0" * 64}}, "changed: wheels/a.whl"),
        ({"files": lambda files: files | {"wheels/b.whl": "0" * 64}}, "wheels/b.whl"),
        (
            {"tools": lambda tools: {n: replace(p, sha256="0" * 64) for n, p in tools.items()}},
            "tool.bin",
        ),
        ({"members": {"tools/x/python.exe": b"x"}}, "has no place"),
        ({"schema": lambda _: 2}, "Upgrade woa"),
    ],
)
def test_a_bad_bundle_imports_nothing(pack, home, changes, message):
    result = woa_here("bundle", "import", pack(**changes), code=None)
    assert result.code in (1, 2) and message in result.err
    assert kept_in(home) == []


def test_damage_anywhere_imports_nothing(pack, home):
    bundle = pack()
    whole, rng = bundle.read_bytes(), random.Random(4)
    places = [rng.randrange(8, len(whole)) for _ in range(6)]
    flipped = [whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :] for at in places]
    for damaged in (b"", whole[:-40], *flipped):
        bundle.write_bytes(damaged)
        assert woa_here("bundle", "import", bundle, code=None).code in (1, 2)
        assert kept_in(home) == []


def test_merged_mirrors_keep_the_commits_of_both(tmp_path):
    ids = [commit(tmp_path / "repo", {"file": str(number)}) for number in range(5)]
    ours, theirs = (
        Mirror(Home(tmp_path / home), str(tmp_path / "repo"), git_on_path(), SILENT)
        for home in "ab"
    )
    ours.commit(ids[4])
    ours.commit(ids[1])
    theirs.parent(ids[4])
    shutil.rmtree(tmp_path / "repo")

    merge_mirror(theirs.git.folder, ours.git.folder, SILENT)

    assert (ours.parent(ids[4]), ours.commit(ids[1])) == (ids[3], ids[1])
    ours.git("fsck")
