"""Work and memory grow no faster than the input, and what is past a limit is refused."""

import cProfile
import pstats
import tracemalloc

import pytest

from tests.support.cli import woa_here
from tests.support.small_project import SmallProject

MEGABYTE = 1 << 20


def peak_bytes_of_a_build(project):
    tracemalloc.start()
    try:
        project.build()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_vars_that_each_double_are_refused(tmp_path):
    doubling = {f"vars.v{n + 1}": f"{{v{n}}}{{v{n}}}" for n in range(40)}
    settings = {"vars.v0": "x", **doubling, "build.commands": [["true", "{v40}"]]}
    project = SmallProject(tmp_path, "path", settings=settings)
    assert woa_here(*project.build_arguments(), code=2).error_id == "too-large"


def test_twice_the_vars_take_twice_the_calls(tmp_path):
    def calls(count):
        settings = {f"vars.v{n}": f"{{work}}/{n}" for n in range(count)}
        settings["build.commands"] = [["true", *(f"{{v{n}}}" for n in range(count))]]
        project = SmallProject(tmp_path / str(count), "path", settings=settings)
        with cProfile.Profile() as profile:
            project.woa("build", "--dry-run")
        return pstats.Stats(profile).total_calls

    calls(1)  # Imports.
    assert calls(600) < 2.2 * calls(300)


@pytest.mark.slow
def test_a_large_file_is_copied_in_pieces(tmp_path):
    project = SmallProject(tmp_path, "copy")
    with (project.origin / "large").open("wb") as file:
        file.truncate(100 * MEGABYTE)
    assert peak_bytes_of_a_build(project) < 30 * MEGABYTE
    assert project.clean()["kept"] == []


@pytest.mark.slow
def test_output_without_a_line_end_is_logged_in_pieces(tmp_path):
    command = ["sh", "-c", f"head -c {100 * MEGABYTE} /dev/zero | tr '\\0' x"]
    project = SmallProject(tmp_path, "path", settings={"build.commands": [command]})
    assert peak_bytes_of_a_build(project) < 30 * MEGABYTE
    assert max(log.stat().st_size for log in project.workspace.glob("logs/*/*")) > 100 * MEGABYTE
    project.clean()
