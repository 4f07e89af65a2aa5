import os
import re
import textwrap

import pytest

from tests.support.cache import call, conda_environment
from tests.support.cli import ROOT
from tests.support.doctor import Machine
from tests.support.visual_studio import lay_out_vc, register_instance
from woa.builders.choose import load_project
from woa.doctor.checks import diagnose_recipe


@pytest.mark.parametrize("year", [2022, 2026])
def test_the_windows_job_takes_the_visual_studio_that_it_finds(year, tmp_path, monkeypatch):
    workflow = (ROOT / ".github/workflows/test.yml").read_text()
    step = re.search(r"shell: python\n +run: \|\n(.*?)\n +- ", workflow, re.DOTALL)[1]
    runner = Machine(tmp_path).with_visual_studio(2022)
    if year == 2026:
        root = tmp_path / "Program Files/Microsoft Visual Studio/18/Enterprise"
        lay_out_vc(root / "VC", "14.50.35717")
        register_instance(tmp_path, root, "18.8.12023.21")
    monkeypatch.setattr("woa.system.host.this_host", lambda: runner.host)
    monkeypatch.chdir(tmp_path)

    exec(textwrap.dedent(step), {})

    project = load_project("vs.toml", runner.host)
    assert project.recipe.visual_studio.year == year
    assert [finding for finding in diagnose_recipe(project) if finding.severity == "error"] == []


@pytest.mark.slow
def test_the_workflows_are_clean_under_actionlint():
    programs = conda_environment("actionlint", "actionlint", "shellcheck") / "bin"
    workflows = list((ROOT / ".github/workflows").glob("*.yml"))
    assert workflows
    assert (
        call(programs / "actionlint", *workflows, env={**os.environ, "PATH": str(programs)}) == ""
    )
