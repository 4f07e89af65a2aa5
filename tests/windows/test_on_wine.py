import re

import pytest

from tests.support.cli import ROOT
from tests.support.wine import windows_path, windows_site_packages, wine, wine_python, wine_woa

pytestmark = pytest.mark.slow


def test_wine_starts_wherever_linux_puts_its_heap():
    """Without wine64-preloader, it exits 1 in silence if the heap covers Windows's shared page."""
    # A heap this large would do so in about one start of twenty.
    starts = "for /l %i in (1,1,100) do @cmd /c echo started"
    outcome = wine("cmd", "/c", starts, env={"MALLOC_TOP_PAD_": 100_000_000})
    assert outcome.out.split() == ["started"] * 100


def test_this_folder_passes_under_windows_cpython():
    options = ["-q", "--tb=short", "-p", "no:cacheprovider"]
    outcome = wine_python(
        *["-B", "-m", "pytest", *options, "tests/windows"],
        path=[ROOT, windows_site_packages()],
        cwd=ROOT,
    )
    assert re.search(r"^\d\d+ passed in ", outcome.out, re.MULTILINE), outcome.out


def test_doctor_names_the_missing_visual_studio_and_its_fix(home):
    env = {"WOA_HOME": windows_path(home)}
    report = wine_woa("doctor", "tensorflow", "--json", env=env, code=1).json
    findings = {finding["id"]: finding for finding in report["findings"]}
    assert (report["ok"], report["host"]) == (False, "windows-x64")
    assert "Visual Studio 2019" in findings["visual-studio-missing"]["message"]
    assert (
        "--add Microsoft.VisualStudio.Component.VC.Tools.ARM64"
        in (findings["visual-studio-missing"]["fix"])
    )
    assert findings["no-junctions"]["severity"] == "error"
