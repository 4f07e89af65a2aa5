"""What earlier releases stored, carried on by today's code."""

import shutil

import pytest

from tests.support.builds import statuses
from tests.support.bundles import serve_kit, serve_msys2
from tests.support.release import FIRST_RELEASE, LAST_RELEASE, Installation
from tests.support.upstreams import WHEEL, numpy_wheel

pytestmark = pytest.mark.slow
HOURS_OF_WORK = {"build-bazel", "venv", "build-numpy"}


@pytest.fixture(params=[FIRST_RELEASE, LAST_RELEASE], ids=["first", "last"])
def release(tmp_path, request):
    return Installation(tmp_path / "installed", request.param)


def with_the_release(release, upstreams, command, *arguments):
    recipe = (upstreams.recipe, "--pins", upstreams.pins)
    return release.woa_on(upstreams.host, *command.split(), *recipe, *arguments)


def test_a_workspace_keeps_its_venv_its_bazel_and_the_users_edits(release, upstreams):
    links = ("--find-links", numpy_wheel(upstreams.folder / "links").parent)
    with_the_release(release, upstreams, "build", *links)
    assert {"build-bazel", "venv"} <= set(upstreams.called())
    status = upstreams.run("status", upstreams.recipe, "--json").json
    assert status["wheel"] == str(upstreams.folder / "dist" / WHEEL)
    edited = upstreams.tree / "tensorflow/__init__.py"
    edited.write_text("VERSION = 2\n")

    first = upstreams.woa("build", *links, "--json").json

    assert not {*HOURS_OF_WORK, "pacman"} & set(upstreams.called())
    assert statuses(first)["bazel"] == "skipped"
    assert edited.read_text() == "VERSION = 2\n"
    upstreams.woa("build", *links)
    assert upstreams.called() == ["build"]


def test_a_venv_is_still_made_again_if_its_requirements_have_changed(release, upstreams):
    with_the_release(release, upstreams, "bootstrap")
    upstreams.write_recipe('python.requirements = ["six"]')
    upstreams.woa("bootstrap")
    assert "venv" in upstreams.called()


def test_a_bundle_spares_the_kit_its_downloads_and_its_bazel(release, upstreams):
    serve_msys2(upstreams)
    serve_kit(upstreams)
    upstreams.write_recipe("wheel.runtime = []")
    upstreams.use_host("x64", upstreams.folder / "x64")
    links = numpy_wheel(upstreams.folder / "links").parent
    with_the_release(release, upstreams, "bootstrap")
    with_the_release(release, upstreams, "bundle create", "-o", "tf.7z", "--find-links", links)
    upstreams.server.stop()
    for gone in ("git", "x64", "links"):
        shutil.rmtree(upstreams.folder / gone)
    upstreams.use_host("arm64", upstreams.folder / "kit")

    upstreams.run("bundle", "import", "tf.7z")
    upstreams.woa("build", "--offline")

    assert not {"build-bazel", "build-numpy"} & set(upstreams.called())
    assert (upstreams.folder / "dist" / WHEEL).is_file()
