import re
from pathlib import PureWindowsPath

import pytest

from tests.support.pinned import write_pins
from woa.errors import UsageError
from woa.store.pins import Pin, load_pins
from woa.store.store import tool_dir
from woa.system.home import Home

URL = "https://example.org/a.zip"


def pin(name="tool", version="1.0", platform="any", urls=(URL,), **keys):
    return Pin(name, version, platform, urls, **keys)


@pytest.mark.parametrize(
    ("name", "platform", "asked", "version"),
    [
        ("bazel", "windows-arm64", None, "4.2.1"),
        ("bazel", "windows-arm64", "7.7.1", "7.7.1"),
        ("JDK", "Windows-X64", "11", "11.0.6"),
        ("llvm", "windows-arm64", None, "14.0.0"),
        ("zig", "windows-arm64", None, "0.17.1"),
    ],
)
def test_own_pins(name, platform, asked, version):
    assert load_pins().find(name, platform, asked).version == version


def test_own_pins_use_https_and_only_two_lack_a_hash():
    pins = list(load_pins())
    assert all(url.startswith("https://") for pin in pins for url in pin.urls)
    assert {pin.name for pin in pins if not pin.sha256} <= {"llvm", "python"}


def test_a_later_file_wins_also_with_another_version_or_for_any_platform(tmp_path):
    mine = {"name": "bazel", "platform": "linux-x64", "urls": [URL]}
    first = write_pins(tmp_path / "a.toml", mine | {"version": "5.0"}, mine | {"version": "4.2.1"})
    second = write_pins(tmp_path / "b.toml", mine | {"version": "6.0", "platform": "any"})
    assert load_pins(first).find("bazel", "linux-x64").version == "5.0"
    assert load_pins(first).find("bazel", "windows-x64").version == "4.2.1"
    pins = load_pins(first, second)
    assert pins.find("bazel", "linux-x64").version == "6.0"
    assert pins.find("bazel", "linux-x64", "4.2.1").urls == (URL,)
    assert len(list(pins)) == len(list(load_pins())) + 2
    assert pins.overridden_by([pin("bazel")]).find("bazel", "linux-x64") == pin("bazel")


def test_what_is_not_pinned_gets_the_nearest_that_is():
    assert load_pins().get("jdk", "windows-x64", "1") is None
    with pytest.raises(UsageError) as caught:
        load_pins().find("bazle", "linux-x64")
    assert "Did you mean 'bazel'" in caught.value.fix
    with pytest.raises(UsageError, match="no pin of jdk for linux-x64") as caught:
        load_pins().find("jdk", "linux-x64")
    assert "17.0.1 for windows-arm64" in caught.value.fix


@pytest.mark.parametrize(
    ("urls", "name"),
    [
        (["https://me:pw@example.org/x/a%20b.zip?sig=a/b#c"], "a b.zip"),
        (["D:\\mirror", "https://example.org/all/", URL], "a.zip"),
        (["/mirror", "D:\\tools\\b.zip"], "b.zip"),
    ],
)
def test_file_name(urls, name):
    assert pin(urls=urls).file_name == name


def test_a_relative_path_starts_at_the_pins_file(tmp_path):
    file = write_pins(tmp_path / "pins.toml", {"urls": ["vendor/a.zip", URL], "sha256": "AB" * 32})
    found = load_pins(file).find("tool", "linux-x64")
    assert found.urls == (str(tmp_path / "vendor/a.zip"), URL)
    assert found.sha256 == "ab" * 32


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"name": "../x"}, "name cannot be"),
        ({"version": "1/2"}, "version cannot be"),
        ({"version": 17}, "version must be text"),
        ({"platform": "win-arm64"}, "platform cannot be"),
        ({"sha256": "abc"}, "64 hexadecimal digits"),
        ({"sha265": "abc"}, "unknown key"),
        ({"urls": []}, "urls is missing"),
        ({"urls": ["ftp://me:hunter2@example.org/a"]}, "cannot hold 'ftp://example.org/a'"),
        ({"urls": ["https://example.org/..%2Fa"]}, "not a file name"),
        ({"urls": ["https://example.org"]}, "not a file name"),
        ({"file": ".."}, "not a file name"),
        ({"marker": "../a"}, "marker cannot be"),
        ({"pip": "a==1"}, "its wheel's name"),
    ],
)
def test_a_bad_pin_is_refused_with_its_file(tmp_path, keys, problem):
    file = write_pins(tmp_path / "pins.toml", {"urls": [URL]} | keys)
    with pytest.raises(UsageError, match=re.escape(problem)) as caught:
        load_pins(file)
    assert caught.value.message.count(str(file)) == 1


def test_a_repeated_pin_and_a_newer_schema_are_refused(tmp_path):
    file = write_pins(tmp_path / "pins.toml", {"urls": [URL]}, {"urls": [URL]})
    with pytest.raises(UsageError, match="listed twice"):
        load_pins(file)
    file.write_text("schema = 2\nnew = 1\n")
    with pytest.raises(UsageError, match="has schema 2"):
        load_pins(file)


def test_a_tools_folder_is_short_and_follows_what_is_in_it():
    home = PureWindowsPath("C:/woa")
    for own in load_pins():
        assert re.fullmatch(r"C:\\woa\\tools\\[\w.-]{10,32}", str(tool_dir(Home(home), own)))
    moved = ["https://example.org/elsewhere/b.zip"]
    assert tool_dir(Home(home), pin(sha256="a" * 64)) == tool_dir(
        Home(home), pin(sha256="a" * 64, urls=moved)
    )
    different = [
        pin(),
        pin(urls=moved),
        pin(marker="a"),
        pin(sha256="a" * 64),
        pin(sha256="b" * 64),
    ]
    assert len({tool_dir(Home(home), each) for each in different}) == len(different)
