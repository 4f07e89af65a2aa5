"""What `woa wheelhouse` does with the files that its output folder already holds."""

import pytest

from tests.support.cli import woa_here
from tests.support.wheelhouse import (
    fill,
    isolate_pip,
    make_wheel,
    origins,
    sdist_giving,
    serving,
    write_project,
)
from woa.python.model import BuildOptions

pytestmark = pytest.mark.slow
MINE = {"m.py": "mine = 1"}


@pytest.fixture(autouse=True)
def own_pip(monkeypatch):
    isolate_pip(monkeypatch)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def links(tmp_path):
    return tmp_path / "links"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_no_binary_deletes_only_woas_wheel_of_that_version(tmp_path, out, links):
    fill(out, make_wheel(tmp_path, "m", "0.8"))
    make_wheel(out, "m", "0.9")
    make_wheel(out, "m", tag="cp314-none-any")
    kept = contents(out)
    fill(out, make_wheel(tmp_path, "m", tag="py2.py3-none-any"))
    sdist_giving(links, wheel := make_wheel(tmp_path, "m"))
    arguments = ["m==1.0", "--no-binary", "m", "--find-links", links, "-o", out]
    assert "built, pure Python" in woa_here("wheelhouse", *arguments).out
    assert kept.items() < contents(out).items()
    assert contents(out).keys() - kept.keys() == {wheel.name, "woa-requirements.txt"}


def test_the_users_wheel_of_the_same_name_is_not_overwritten(tmp_path, out, links):
    make_wheel(out, "m", files=MINE)
    before = contents(out)
    sdist_giving(links, wheel := make_wheel(tmp_path, "m"))
    for outcome in (fill(out, wheel), fill(out, "m", from_source=["m"], find_links=[links])):
        assert [failure.id for failure in outcome.failures] == ["not-woas-file"]
    assert contents(out) == before


def test_a_list_that_the_user_has_edited_is_not_overwritten(tmp_path, out):
    command = ["wheelhouse", make_wheel(tmp_path, "m"), "-o", out, "--json"]
    assert woa_here(*command).json["wheels"][0]["pure"]
    listing = out / "woa-requirements.txt"
    listing.write_bytes(listing.read_bytes().replace(b"\n", b"\r\n"))
    woa_here(*command)
    listing.write_text(edited := listing.read_text() + "mine==1\n")
    assert woa_here(*command, code=1).json["error"]["id"] == "not-woas-file"
    assert listing.read_text() == edited


def test_a_wheel_of_another_version_and_other_settings_causes_no_build(tmp_path, out, links):
    def fill_with(version):
        options = BuildOptions(environment={"VALUE": version})
        return origins(fill(out, f"m=={version}", find_links=[links], build=options))

    for version in ("1.0", "2.0"):
        sdist_giving(links, make_wheel(tmp_path, "m", version))
    fill_with("1.0")
    assert [fill_with("2.0"), fill_with("2.0")] == [{"m 2.0": "cross-built"}, {"m 2.0": "found"}]


def test_the_users_settings_for_a_package_replace_its_published_wheel(
    tmp_path, out, links, monkeypatch
):
    make_wheel(links, "m")
    sdist_giving(links, make_wheel(tmp_path, "m", files=MINE))

    def fill_with(versions):
        text = f'[[cross]]\nversions = "{versions}"\nenvironment.A = "1"'
        write_project(tmp_path / "patches/m", {"wheelhouse.toml": text})
        return fill(out, "m", build=BuildOptions(patches=tmp_path / "patches")).wheels[0].origin

    with serving(links, monkeypatch):
        assert list(map(fill_with, ["<1", ">=1", ">=1"])) == ["downloaded", "cross-built", "found"]


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:200], lambda data: data.replace(b"mine = 1", bytes(8))],
    ids=["cut", "zeroed"],
)
def test_a_damaged_wheel_is_fetched_again_with_what_it_requires(out, links, monkeypatch, damage):
    whole = make_wheel(links, "m", "2.0", requires=["lib"], files=MINE).read_bytes()
    for name, version in (("m", "3.0"), ("lib", "1.0")):
        make_wheel(links, name, version)
    make_wheel(out, "m", "1.0")
    (wheel := out / "m-2.0-py3-none-any.whl").write_bytes(damage(whole))
    (out / "other-1.0-py3-none-any.whl").touch()
    before = contents(out)
    (failure,) = fill(out, "m", offline=True).failures
    assert (failure.version, failure.id) == ("2.0", "damaged-zip")
    assert origins(fill(out, "m<2", offline=True)) == {"m 1.0": "found"}
    with serving(links, monkeypatch):
        (missing,) = fill(out, "m", check=True).missing
        assert (missing.version, missing.action, contents(out)) == ("2.0", "download", before)
        assert origins(fill(out, "m")) == {"m 2.0": "downloaded", "lib 1.0": "downloaded"}
    before |= {wheel.name: whole, f"{wheel.name}.damaged": damage(whole)}
    assert before.items() < contents(out).items()


def test_a_damaged_wheel_is_copied_again_and_none_is_copied_in(out, links):
    wheel = make_wheel(links, "m", files=MINE)
    fill(out, "m", find_links=[links])
    (out / wheel.name).write_bytes(b"PK")
    assert fill(out, "m", find_links=[links]).ok
    assert (out / wheel.name).read_bytes() == wheel.read_bytes()
    wheel.write_bytes(wheel.read_bytes().replace(b"mine = 1", bytes(8)))
    (failure,) = fill(out / "new", "m", find_links=[links]).failures
    assert failure.id == "damaged-zip"
