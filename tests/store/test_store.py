import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import pytest

from tests.support.pe import pe_bytes
from tests.support.pinned import Notes, Symlink, digest, tar_of, zip_of
from tests.support.server import Fault, Server
from woa.errors import UsageError, WoaError
from woa.store.pins import Pin
from woa.store.store import Store, tool_dir
from woa.system.files import walk
from woa.system.home import Home
from woa.system.progress import Task

ARCHIVE = zip_of({"tool-1.0/bin/tool": b"one", "tool-1.0/README": b""})
CHANGED = zip_of({"tool-1.0/bin/tool": b"two"})


@pytest.fixture
def publish(server):
    def publish(data=ARCHIVE, name="tool", file="tool.zip", platform="any", **keys):
        (server.folder / file).write_bytes(data)
        return Pin(name, "1.0", platform, (server.url(file),), **{"sha256": digest(data)} | keys)

    return publish


def files(folder):
    return {path.relative_to(folder).as_posix() for path in walk(folder)}


def test_a_warm_store_needs_no_network(home, server, publish):
    pin = publish()
    assert Store(Home(home)).installed(pin) is None
    tools = Store(Home(home)).install([pin, pin])
    assert [(tool.root, tool.sha256) for tool in tools] == [
        (tool_dir(Home(home), pin), pin.sha256)
    ] * 2
    assert (tools[0].root / "bin/tool").read_bytes() == b"one"
    assert Store(Home(home)).install([pin]) == tools[:1]
    assert Store(Home(home)).download(pin).name == "tool.zip"
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("keys", "members", "expected"),
    [
        ({"marker": "bin\\a"}, ["x/y/bin/a", "x/y/b", "other"], {"bin/a", "b"}),
        ({"marker": "a"}, ["tools/a", "tools/Lib/venv/a", "x.nuspec"], {"a", "Lib/venv/a"}),
        ({"marker": "a"}, ["a", "b"], {"a", "b"}),
        ({"name": "python", "platform": "windows-x64"}, ["x", "t/python.exe"], {"python.exe"}),
        ({"name": "jdk"}, ["x", "jdk/bin/javac"], {"bin/javac"}),
        ({"name": "jdk"}, ["jre/bin/java"], {"bin/java"}),
        ({}, ["bin/a"], {"bin/a"}),
        ({}, ["a/b", "c/d"], {"a/b", "c/d"}),
        ({"unpack": False}, ["a"], {"tool.zip"}),
    ],
)
def test_the_root_is_found_in_any_layout(home, publish, keys, members, expected):
    pin = publish(zip_of(dict.fromkeys(members, b"")), **keys)
    (tool,) = Store(Home(home)).install([pin])
    assert files(tool.root) == expected
    assert Store(Home(home)).installed(pin) == tool


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"name": "bazel", "file": "bazel-9-linux"}, "bazel"),
        ({"name": "bazel", "file": "bazel-9-arm64.exe"}, "bazel.exe"),
        ({"marker": "a.exe", "file": "a-1.exe"}, "a.exe"),
        ({"marker": "bin/a.exe", "file": "a-1.exe", "unpack": False}, "bin/a.exe"),
        ({"file": "setup.exe"}, "setup.exe"),
    ],
)
def test_a_bare_program_is_kept_whole(home, publish, keys, expected):
    # Bazel is a program with a zip at its end.
    (tool,) = Store(Home(home)).install([publish(b"MZ" + ARCHIVE, **keys)])
    assert files(tool.root) == {expected}
    assert os.access(tool.root / expected, os.X_OK)


@pytest.mark.parametrize(
    ("data", "keys", "problem"),
    [
        (ARCHIVE, {"marker": "bin/other"}, "it has no bin/other"),
        (ARCHIVE[:-30], {}, "damaged"),
        (b"text", {}, "not a zip"),
        (zip_of({"a": b"", "../x": b""}), {}, "leads outside"),
        (tar_of({"top/a": b"", "top/b": Symlink("../other")}), {}, "leads outside"),
    ],
    ids=range(5),
)
def test_a_bad_archive_installs_nothing(home, publish, data, keys, problem):
    with pytest.raises(WoaError, match=f"cannot unpack tool.zip: .*{problem}"):
        Store(Home(home)).install([publish(data, **keys)])
    assert list((home / "tools").glob("*")) == []


def test_a_tool_that_lost_its_marker_is_unpacked_again(home, publish):
    pin = publish(marker="bin/tool")
    (tool,) = Store(Home(home)).install([pin])
    (tool.root / "bin/tool").unlink()
    assert Store(Home(home)).installed(pin) is None
    Store(Home(home), offline=True).install([pin])
    assert (tool.root / "bin/tool").is_file()


def test_what_a_killed_run_left_is_cleared(home, publish):
    pin = publish()
    root = tool_dir(Home(home), pin)
    for folder in (root, root.with_name(".woa-0123abcd.part") / "new"):
        (folder / "half").mkdir(parents=True)
    Store(Home(home)).install([pin])
    assert {path.name for path in root.parent.iterdir()} == {root.name, f"{root.name}.json"}
    assert not (root / "half").exists()


def test_a_download_that_another_run_removes_is_fetched_again(home, server, publish):
    class Rival(Notes):
        def warn(self, text):
            next(home.glob("downloads/*/tool.zip")).unlink()

    Store(Home(home), reporter=Rival()).install([publish(sha256=None)])
    assert len(server.requests) == 2


def test_a_receipt_from_a_newer_woa_is_refused(home, publish):
    pin = publish()
    Store(Home(home)).install([pin])
    next((home / "tools").glob("*.json")).write_text('{"schema": 2}')
    with pytest.raises(UsageError, match="schema 2"):
        Store(Home(home)).installed(pin)


def test_an_unpinned_tool_is_recorded_once_and_then_enforced(home, publish):
    pin, notes = publish(sha256=None), Notes()
    store = Store(Home(home), reporter=notes)
    assert store.install([pin])[0].sha256 == digest(ARCHIVE)
    assert store.remove(pin)
    store.install([pin])
    assert [digest(ARCHIVE) in warning for warning in notes.warnings] == [True]
    store.remove(pin)
    publish(CHANGED)
    with pytest.raises(WoaError, match=f"{digest(ARCHIVE)}, got {digest(CHANGED)}") as caught:
        store.install([pin])
    os.remove(caught.value.fix.rpartition("delete ")[2])
    assert store.install([pin])[0].sha256 == digest(CHANGED)


def test_a_damaged_record_does_not_lift_the_check(home, publish):
    pin = publish(sha256=None)
    Store(Home(home)).download(pin)
    next((home / "hashes").iterdir()).write_text("{")
    with pytest.raises(WoaError, match="is damaged"):
        Store(Home(home)).download(pin)


@pytest.mark.parametrize("wrong", [b"\n<!DOCTYPE html>Log in", b"Denied", ARCHIVE[:-30]], ids=len)
def test_a_useless_first_download_is_not_recorded(home, server, publish, wrong):
    pin = publish(sha256=None)
    server.faults = [Fault(body=wrong)]
    with pytest.raises(WoaError):
        Store(Home(home)).install([pin])
    assert Store(Home(home)).install([pin])[0].sha256 == digest(ARCHIVE)


def test_require_pins_refuses_before_any_download_and_after_one(home, server, publish):
    pin, strict = publish(sha256=None), Store(Home(home), require_pins=True)
    with pytest.raises(WoaError, match="unpinned: tool"):
        strict.install([publish(name="pinned"), pin])
    assert not server.requests
    Store(Home(home)).install([pin])
    for attempt in (lambda: strict.install([pin]), lambda: strict.download(pin)):
        with pytest.raises(WoaError, match="unpinned"):
            attempt()


@pytest.mark.parametrize("pinned", [True, False])
def test_an_adopted_file_is_the_download(home, server, publish, pinned):
    pin, store = publish(**{} if pinned else {"sha256": None}), Store(Home(home), offline=True)
    store.adopt(pin, server.folder / "tool.zip")
    publish(CHANGED)
    with pytest.raises(WoaError, match=f"{digest(ARCHIVE)}, got {digest(CHANGED)}"):
        store.adopt(pin, server.folder / "tool.zip")
    assert (store.install([pin])[0].root / "bin/tool").read_bytes() == b"one"


def test_remove_frees_the_tool_and_its_download_and_no_other(home, publish):
    pin, other = publish(), publish(name="other")
    Store(Home(home)).install([pin, other])
    assert [Store(Home(home)).remove(pin), Store(Home(home)).remove(pin)] == [True, False]
    assert not [*home.glob("tools/tool*"), *home.glob("downloads/tool*")]
    assert Store(Home(home)).installed(other)


def test_downloads_run_side_by_side(home, server, publish):
    pins = [publish(name=name, file=f"{name}.zip") for name in "abc"]
    server.always = Fault(stall=10)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(Store(Home(home)).install, pins)
        together = all(server.stalled.acquire(timeout=15) for _ in pins)
        server.release()
        assert [tool.pin for tool in running.result()] == pins
    assert together


def test_ctrl_c_takes_down_the_bar_of_a_stalled_download(home, server, publish):
    shown = []

    class Interrupting(Notes):
        @contextmanager
        def task(self, title, *details):
            if title.startswith("Unpacking"):
                assert stuck.stalled.acquire(timeout=15)
                raise KeyboardInterrupt
            shown.append(title)
            try:
                yield Task()
            finally:
                shown.remove(title)

    pin = publish()
    with Server(server.folder) as stuck:
        stuck.always = Fault(stall=10)
        stalled = replace(pin, name="stalled", urls=(stuck.url("tool.zip"),))
        with pytest.raises(KeyboardInterrupt):
            Store(Home(home), reporter=Interrupting()).install([pin, stalled])
        assert shown == []


def test_every_failure_is_reported_and_the_rest_is_installed(home, server, publish):
    good = publish()
    bad = [replace(good, name=name, urls=(server.url(f"{name}.zip"),)) for name in "ab"]
    with pytest.raises(WoaError) as caught:
        Store(Home(home)).install([*bad, good])
    assert all(f"cannot get {name}.zip" in caught.value.message for name in "ab")
    assert Store(Home(home)).installed(good)


@pytest.fixture
def wheel_pin(server, monkeypatch):
    name = "thing-1.0-py3-none-win_arm64.whl"
    metadata = {
        "thing-1.0.dist-info/METADATA": b"Metadata-Version: 2.1\nName: thing\nVersion: 1.0\n",
        "thing-1.0.dist-info/WHEEL": b"Wheel-Version: 1.0\n",
    }
    wheel = zip_of({"thing/thing.exe": b"MZ", **metadata})
    (server.folder / name).write_bytes(wheel)
    (server.folder / "thing").mkdir()
    (server.folder / "thing/index.html").write_text(f'<a href="../{name}">{name}</a>')
    for variable in [variable for variable in os.environ if variable.startswith("PIP_")]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
    monkeypatch.setenv("PIP_INDEX_URL", server.url())
    return Pin("thing", "1.0", "any", (), digest(wheel), "thing.exe", name, "thing==1.0")


def test_a_wheel_comes_from_the_mirror_before_pip(home, server, wheel_pin, monkeypatch):
    with pytest.raises(WoaError) as caught:
        Store(Home(home), offline=True).install([wheel_pin])
    assert "--offline" in caught.value.message
    monkeypatch.setenv("WOA_MIRROR", str(server.folder))
    assert files(Store(Home(home)).install([wheel_pin])[0].root) == {"thing.exe"}
    assert not server.requests


@pytest.mark.slow
def test_a_wheel_comes_from_pips_index_and_is_verified(home, wheel_pin):
    with pytest.raises(WoaError, match=f"expected {'0' * 64}, got {wheel_pin.sha256}"):
        Store(Home(home)).install([replace(wheel_pin, sha256="0" * 64)])
    assert files(home / "downloads") == set()
    assert files(Store(Home(home)).install([wheel_pin])[0].root) == {"thing.exe"}


@pytest.mark.parametrize(
    "fault",
    [Fault(body=b""), Fault(cut=10, headers={"Content-Length": None}), Fault(body=b"MZ")],
    ids=["empty", "cut short without a size", "a stump"],
)
def test_an_unpinned_program_must_be_whole(home, server, publish, fault):
    pin = publish(pe_bytes("arm64"), file="tool.exe", sha256=None)
    server.always = fault
    with pytest.raises(WoaError):
        Store(Home(home)).install([pin])
    server.always = Fault()
    assert Store(Home(home)).install([pin])[0].sha256 == digest(pe_bytes("arm64"))


def test_an_unpinned_tool_follows_a_new_url_with_the_same_file_name(home, server, publish):
    (server.folder / "new").mkdir()
    Store(Home(home)).install([publish(sha256=None)])
    (tool,) = Store(Home(home)).install([publish(CHANGED, file="new/tool.zip", sha256=None)])
    assert (tool.root / "bin/tool").read_bytes() == b"two"
