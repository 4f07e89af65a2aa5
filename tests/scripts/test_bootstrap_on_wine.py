"""bootstrap.ps1 with the Windows build of PowerShell 7, a real registry, CPython, venv and pip."""

import json
import shlex
import shutil

import pytest

from tests.support.archives import make_wheel
from tests.support.cache import conda_environment
from tests.support.cli import ROOT
from tests.support.wine import windows_path, windows_python, wine_environment
from woa.system.process import Command, run

pytestmark = pytest.mark.slow

# woa's dependencies take a minute to install under Wine, so a small project plays its part.
PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """\
import glob, shutil
def build_wheel(folder, *settings, **more):
    (wheel,) = glob.glob("*.whl")
    shutil.copy(wheel, folder)
    return wheel
"""
MAIN = """\
import json, os, sys
def main():
    json.dump([os.environ["WOA_HOME"], *sys.argv[1:]], open("called.json", "w"))
    return 7
"""


def bootstrap_on_wine(script, *words, cwd, **variables):
    root = conda_environment("powershell-windows", "powershell", platform="win-64")
    python = windows_python()
    env = wine_environment(
        POWERSHELL_TELEMETRY_OPTOUT="1",
        POWERSHELL_UPDATECHECK="Off",
        # .NET needs mscoree, which the other tests turn off.
        WINEDLLOVERRIDES="mshtml,winemenubuilder.exe,winedbg.exe=",
        WINEPATH=f"{windows_path(python)};{windows_path(python / 'Library/bin')}",
        **variables,
    )
    pwsh = ["wine", str(root / "powershell/pwsh.exe"), "-NoProfile", "-ExecutionPolicy", "Bypass"]
    # Without a terminal, PowerShell under Wine exits 0 and does nothing.
    line = shlex.join([*pwsh, "-File", windows_path(script), *words])
    return run(Command(["script", "-qec", line, "/dev/null"], cwd, env), timeout=900, check=False)


@pytest.mark.extended
def test_from_a_checkout_to_woa_bootstrap(tmp_path):
    checkout = tmp_path / "Zoë's woa"
    (checkout / "scripts").mkdir(parents=True)
    (checkout / "woa").mkdir()
    (checkout / "woa/__init__.py").touch()
    (checkout / "pyproject.toml").write_text(PROJECT)
    (checkout / "backend.py").write_text(BACKEND)
    points = {"demo-1.0.dist-info/entry_points.txt": "[console_scripts]\nwoa = demo:main\n"}
    make_wheel(checkout, {"demo/__init__.py": MAIN, **points}, tag="py3-none-any")
    script = shutil.copy(ROOT / "scripts/bootstrap.ps1", checkout / "scripts")
    words = ["sample", "--source=C:\\my tf\\", "--", '--copt=-DA="b c"', "-c", "é*"]

    result = bootstrap_on_wine(script, *words, cwd=tmp_path, WOA_HOME="home", PIP_NO_INDEX="1")

    assert result.returncode == 7, result.output
    called = json.loads((tmp_path / "called.json").read_text())
    assert called == [windows_path(tmp_path / "home"), "bootstrap", *words]
    assert (tmp_path / "home/venv/Scripts/woa.exe").is_file()
