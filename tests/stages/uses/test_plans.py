"""Which recipes `uses` leads to, with recipes whose commands only copy files."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.cli import woa_here
from woa.system.files import write_file

_COPY = "import shutil, sys; shutil.copytree(sys.argv[1], sys.argv[2])"


@pytest.fixture
def recipe(tmp_path, monkeypatch):
    """Writes a recipe that installs its folder `files`."""
    monkeypatch.chdir(tmp_path)
    write_file(tmp_path / "tools/pkgconf", "")

    def write(name, uses=(), files=None, more=""):
        command = [sys.executable, "-c", _COPY, "files", "{prefix}"]
        lines = [f"uses = {json.dumps([f'../{other}' for other in uses])}", more]
        lines += ["stages.preflight = []", 'tools.pkgconf.path = "../tools"']
        lines.append(f"build.commands = {json.dumps([command])}")
        write_file(tmp_path / name / "woa.toml", "\n".join(lines))
        (tmp_path / name / "files").mkdir(exist_ok=True)
        for path, text in ({f"include/{name}.h": name} if files is None else files).items():
            write_file(tmp_path / name / "files" / path, text)

    return write


def test_a_recipe_that_two_use_is_built_once_and_first(recipe):
    recipe("base")
    recipe("left", ["base"])
    recipe("right", ["base"])
    recipe("app", ["left", "right"])
    plan = woa_here("build", "app", "--dry-run", "--json").json
    assert [used["recipe"] for used in plan["uses"]] == ["base", "left", "right"]

    headers = Path(woa_here("build", "app", "--json").json["workspace"], "uses/include")
    assert {path.stem for path in headers.iterdir()} == {"base", "left", "right"}
    recipe("app", ["left"])
    woa_here("build", "app")
    assert {path.stem for path in headers.iterdir()} == {"base", "left"}


@pytest.mark.parametrize("back_to", ["app", "a", "b"])
def test_a_cycle_is_refused_before_any_work(recipe, home, back_to):
    recipe("app", ["a"])
    recipe("a", ["b"])
    recipe("b", [back_to])
    refused = woa_here("build", "app", "--json", code=2)
    assert refused.error_id == "uses-cycle" and not any(home.iterdir())
    assert refused.json["error"]["message"].count(f"{back_to}/woa.toml") == 2


def test_a_long_chain_is_refused(recipe):
    for number in range(70):
        recipe(f"r{number}", [f"r{number - 1}"] if number else [])
    assert woa_here("build", "r69", "--json", code=2).error_id == "too-large"


def test_two_recipes_may_share_a_tree(recipe, tmp_path):
    recipe("app")
    own = 'extends = "library.toml"\nuses = ["library.toml"]'
    (tmp_path / "app/woa.toml").rename(tmp_path / "app/library.toml")
    write_file(tmp_path / "app/woa.toml", own)
    woa_here("build", "app")


@pytest.mark.parametrize(
    ("other", "error_id", "code"),
    [
        ({"files": {"include/a.h": "another"}}, "uses-conflict", 1),
        ({"files": {}}, "nothing-installed", 1),
        ({"more": 'target = "windows-x64"'}, "bad-recipe", 2),
        ({"more": 'vars.prefix = "my own"'}, "bad-recipe", 2),
    ],
)
def test_recipes_that_cannot_be_used(recipe, other, error_id, code):
    recipe("a")
    recipe("b", **other)
    recipe("app", ["a", "b"])
    assert woa_here("build", "app", "--json", code=code).error_id == error_id


def test_a_failure_names_the_used_recipe(recipe, tmp_path):
    recipe("base", files={})
    recipe("app", ["base"])
    (tmp_path / "base/files").rmdir()
    failed = woa_here("build", "app", "--json", code=1).json
    assert (failed["recipe"], failed["error"]["stage"]) == ("base", "build")
