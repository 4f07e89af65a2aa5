import pytest

from tests.support.cli import woa_here
from woa.recipes.load import load_recipe
from woa.system.files import write_file


@pytest.mark.parametrize(
    ("files", "arguments", "builder"),
    [
        (["CMakeLists.txt", "configure", "Makefile"], [], "cmake"),
        (["CMakeLists.txt", "configure"], ["--builder", "Autotools"], "autotools"),
        (["meson.build"], [], "meson"),
        (["configure.ac", "Makefile"], [], "autotools"),
        (["WORKSPACE.bazel", "configure"], [], "bazel"),
        (["Makefile", "WORKSPACE/notes"], [], "build"),
    ],
)
def test_the_recipe_fits_the_project(tmp_path, monkeypatch, files, arguments, builder):
    monkeypatch.chdir(tmp_path)
    for name in files:
        write_file(tmp_path / name, "")
    report = woa_here("init", "--json", *arguments).json
    assert report["ok"] and report["recipe"] == str(tmp_path / "woa.toml")
    recipe = load_recipe(None)
    assert recipe.builders == [builder] and recipe.uses_woas_compiler

    # What it offers in comments is right too.
    _, *lines = (tmp_path / "woa.toml").read_text().splitlines()
    text = "\n".join(line.removeprefix("# ") for line in lines).replace("../zlib", "sample")
    write_file(tmp_path / "woa.toml", text)
    assert load_recipe(None).uses


def test_a_workspace_that_fetches_rules_gets_no_stubs(tmp_path):
    write_file(tmp_path / "MODULE.bazel", 'bazel_dep(name = "rules_cc")'.encode("utf-8-sig"))
    woa_here("init", tmp_path)
    assert not load_recipe(str(tmp_path)).bazel.stub_rules


@pytest.mark.parametrize(
    ("file", "arguments", "error_id", "hint"),
    [
        ("WOA.toml", [], "recipe-exists", ""),
        ("README", [], "no-project", "[build]"),
        ("inner/meson.build", [], "no-project", "inner"),
        ("cmakelists.txt", [], "no-project", "CMakeLists.txt"),
        ("meson.build", ["--builder", "cmake"], "no-project", ""),
        ("meson.build", ["--builder", "mesn"], "bad-option", "meson"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, file, arguments, error_id, hint):
    write_file(tmp_path / file, "mine")
    refused = woa_here("init", tmp_path, "--json", *arguments, code=2)
    assert refused.error_id == error_id and hint in refused.json["error"]["fix"]
    assert len(list(tmp_path.iterdir())) == 1 and (tmp_path / file).read_text() == "mine"
