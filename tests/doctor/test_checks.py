import json
import re
import tomllib
from pathlib import Path

import pytest

from tests.support.cli import ROOT, woa
from tests.support.doctor import lay_out_python
from woa.builders.choose import load_project
from woa.cli.main import execute
from woa.doctor.checks import diagnose, diagnose_machine, diagnose_recipe, diagnose_tools
from woa.recipes.load import built_in_names
from woa.system.home import Home
from woa.system.host import named_host
from woa.system.versions import numbers


def test_what_bootstrap_installs_is_no_problem(kit):
    assert kit.findings() == {}
    assert list(kit.host.home.root.iterdir()) == []


def test_every_problem_comes_at_once_with_errors_first(bare):
    bare.change(home=Home(bare.folder / "José's files"))
    project = bare.project(
        bare.own("python", machine="x64") + bare.own("llvm", version="16.0.6"), jobs=64
    )
    found = diagnose_recipe(project)
    assert [(finding.id, finding.severity) for finding in found] == [
        ("vc-runtime-missing", "error"),
        ("space-in-path", "error"),
        ("non-ascii-path", "error"),
        ("visual-studio-missing", "error"),
        ("wrong-architecture", "error"),
        ("clang16-include-path", "error"),
        ("memory", "warning"),
    ]


def test_only_the_stages_that_run_are_checked(bare):
    assert bare.findings(stages=["tools", "sources", "patch"]) == {}
    assert bare.findings(stages=["wheel-fix", "audit"]) == {}
    assert "visual-studio-missing" in bare.findings(stages=["bazel"])


def test_a_pinned_tool_is_examined_once_it_is_installed(kit):
    project = kit.project()
    assert diagnose_tools(project) == []
    lay_out_python(Path(project.toolset.tools["python"].root), machine="x64")
    (finding,) = diagnose_tools(project)
    assert (finding.id, finding.severity) == ("wrong-architecture", "error")
    assert "woa toolchain remove python" in finding.fix


def test_a_host_that_can_only_bootstrap_is_told_to_hand_over(kit):
    kit.change(arch="x64")
    (finding,) = diagnose_recipe(kit.project())
    assert (finding.id, finding.severity) == ("host-cannot-build", "warning")
    assert "woa bundle create" in finding.fix


def test_a_recipes_warning_is_passed_on(kit):
    assert [f.message for f in diagnose_recipe(kit.project('warning = "Untried."'))] == ["Untried."]


def test_another_machine_is_never_examined():
    project = load_project("tensorflow", named_host("windows-arm64"))
    assert diagnose(project, ["build"]) == diagnose_tools(project) == []


@pytest.mark.parametrize("name", built_in_names())
def test_each_built_in_recipe_is_free_of_known_bad_pairs_on_its_own_hosts(name, kit):
    pairs = tomllib.loads((ROOT / "woa/doctor/pairs.toml").read_text())["pair"]
    recipe, text = load_project(name, kit.host).recipe, ""
    if "cuda" in recipe.tools:
        major, minor = numbers(recipe.tools["cuda"].version)
        text = kit.own("cuda", version=major * 1000 + minor * 10)
    for host in recipe.build_hosts:
        kit.change(**dict(zip(("os", "arch"), host.split("-"), strict=True)))
        errors = {id for id, is_ in kit.verdicts(text, extends=name).items() if is_ == "error"}
        assert not errors & {pair["id"] for pair in pairs}


def test_the_machine_in_general(bare):
    assert [(f.id, f.severity) for f in diagnose_machine(bare.host)] == [
        ("visual-studio-missing", "warning"),
        ("no-ccache", "warning"),
    ]
    assert [f.id for f in diagnose_machine(bare.with_visual_studio(2022).host)] == ["no-ccache"]


def test_the_command_needs_no_git_and_fails_on_a_host_that_can_do_nothing():
    report = woa("doctor", "tensorflow", "--json", env={"PATH": ""}, code=1).json
    assert (report["ok"], report["recipe"]) == (False, "tensorflow")
    (finding,) = report["findings"]
    assert set(finding) == {"id", "severity", "message", "fix"}
    assert (finding["id"], finding["severity"]) == ("host-cannot-build", "error")


def test_the_command_takes_woa_toml_or_else_the_machine(tmp_path, monkeypatch, capsys):
    def doctor(*arguments):
        return execute(["doctor", "--json", *arguments]), json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")
    code, report = doctor()
    assert (code, report["recipe"]) == (0, None)
    assert [finding["id"] for finding in report["findings"]] == ["no-ccache"]
    assert doctor("--jobs", "2")[0] == 2
    (tmp_path / "WOA.toml").write_text('name = "mine"\nbazel.targets = ["//..."]')
    code, report = doctor("--jobs", "9999")
    assert (code, report["recipe"], report["findings"][0]["id"]) == (0, "mine", "memory")
    code, report = doctor("--source", "absent")
    assert (code, report["findings"][0]["id"]) == (1, "source-missing")
    for bad in (["--jobs", "0"], ["--pins", "absent.toml"], ["tensorflwo"]):
        assert doctor(*bad)[0] == 2


def test_the_manual_lists_every_finding():
    code = "".join(path.read_text() for path in (ROOT / "woa/doctor").glob("*.*"))
    ids = set(re.findall(r'(?:Finding\(\s*|id = )"([a-z0-9-]+)"', code))
    manual = (ROOT / "docs/doctor.md").read_text()
    assert len(ids) > 40
    assert [id for id in ids if f"`{id}`" not in manual] == []
