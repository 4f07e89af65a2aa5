"""bootstrap.ps1 under PowerShell 7. On Linux, scripts stand in for Python and for the registry."""

import hashlib
import json
import os
import re
import subprocess
import sys
import tomllib

import pytest

from tests.support.cache import conda_environment
from tests.support.cli import ROOT
from tests.support.server import Proxy, Server
from tests.support.visual_studio import script, touch

SCRIPT = (ROOT / "scripts/bootstrap.ps1").read_text("ascii")
INSTALLER = "python-3.11.9-arm64.exe"
QUIET = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}

# One script plays the installer, Python and woa, and logs each call.
STAND_IN = r"""
{ printf '%s\037' "${0##*/}" "$@"; echo; } >> "$CALLS"
put() { mkdir -p "${1%/*}" && cp "$0" "$1"; }
case "${0##*/} $*" in
  *"/passive"*) put "$LOCALAPPDATA/Programs/Python/Python311-arm64/python.exe" ;;
  *" -I -c "*)
    [ ! -e "$0.real" ] || { "$0.real" "$@" | sed 's/ .*/ win-arm64/'; exit; }
    echo "True $(cat "$0.platform" 2>/dev/null || echo win-arm64)" ;;
  *" -m pip --version"*) [ -e "${0%/*}/pip.exe" ] && [ ! -e "$0.broken" ] && echo pip 25.0 ;;
  *" -m venv "*)
    rm -rf "$5"; put "$5/Scripts/python.exe"; put "$5/Scripts/pip.exe"; touch "$5/pyvenv.cfg" ;;
  *" -m pip install "*) put "${0%/*}/woa.exe" ;;
  "woa.exe bundle "*) echo '{"schema": 1, "recipe": "mine.toml"}'; exit "${IMPORT_CODE:-0}" ;;
  "woa.exe bootstrap"*) exit "${BOOTSTRAP_CODE:-0}" ;;
esac
"""
# A function hides the cmdlet of the same name from the script.
DRIVER = """
function Get-ItemProperty {
    [pscustomobject]@{
        PROCESSOR_ARCHITECTURE = $env:MACHINE
        VerifiedAndReputablePolicyState = [int]$env:APP_CONTROL
    }
}
$words = @(ConvertFrom-Json $env:WORDS)
& $env:SCRIPT @words
exit $LASTEXITCODE
"""


def pwsh(command, env=(), **options):
    program = conda_environment("powershell", "powershell") / "bin/pwsh"
    env = {"HOME": os.environ["HOME"], "PATH": "/usr/bin:/bin", **QUIET, **dict(env)}
    argv = [program, "-NoProfile", "-NonInteractive", "-Command", command]
    env = {name: str(value) for name, value in env.items()}
    return subprocess.run(argv, env=env, capture_output=True, text=True, **options)


class Kit:
    """The script's pin is turned to the stand-in installer, on a loopback server."""

    def __init__(self, folder, server):
        self.folder, self.server, self.home = folder, server, folder / "home [é]"
        self.installer = script(server.folder / INSTALLER, STAND_IN)
        self.digest = hashlib.sha256(self.installer.read_bytes()).hexdigest()
        self.place(folder / "Zoë's [woa]/scripts")
        touch(self.script.parent.parent, "woa/__init__.py")

    def place(self, folder):
        text = re.sub(r"https://www.python.org/\S+exe", self.server.url(INSTALLER), SCRIPT)
        self.script = folder / "bootstrap.ps1"
        folder.mkdir(parents=True)
        self.script.write_text(re.sub("[0-9a-f]{64}", self.digest, text))

    def bundle(self):
        self.place(self.folder / "stick [1]")
        touch(self.script.parent, "tf.7z", "woa-kit/wheels/woa-1.0-py3-none-any.whl")
        script(self.script.parent / "woa-kit" / INSTALLER, STAND_IN)
        return self.script.parent

    def run(self, *words, code=0, **env):
        # As a killed run would leave it. On Linux this also lets the download be executable.
        script(self.home / INSTALLER, "exit 99")
        log = self.folder / "calls"
        log.write_text("")
        usual = {"WOA_HOME": self.home, "LOCALAPPDATA": self.folder / "local", "MACHINE": "ARM64"}
        usual |= {"SCRIPT": self.script, "WORDS": json.dumps(words), "CALLS": log}
        result = pwsh(DRIVER, usual | env, cwd=self.folder)
        self.said = result.stdout + result.stderr
        assert result.returncode == code, self.said
        calls = [line.split("\x1f")[:-1] for line in log.read_text().split("\n")[:-1]]
        return [call for call in calls if not {"-c", "--version"} & set(call)]


def challenging(handler):
    """.NET sends a password only to a proxy that asks for one."""

    class Challenging(handler):
        def answer(self, status, headers):
            super().answer(status, {"Proxy-Authenticate": 'Basic realm="proxy"', **headers})

    return Challenging


@pytest.fixture
def kit(tmp_path):
    with Server(tmp_path / "served") as server:
        yield Kit(tmp_path, server)


def test_the_pin_is_that_of_the_python_installer():
    pins = tomllib.loads((ROOT / "toolchains/pins.toml").read_text())["tool"]
    (pin,) = (pin for pin in pins if pin["name"] == "python-installer")
    assert f"$PythonUrl = '{pin['urls'][0]}'" in SCRIPT
    assert f"$PythonSha256 = '{pin['sha256']}'" in SCRIPT


@pytest.mark.slow
def test_it_uses_nothing_that_windows_powershell_lacks():
    command = """
    $errors = $null
    $parser = [Management.Automation.Language.Parser]
    $tree = $parser::ParseFile($env:SCRIPT, [ref]$null, [ref]$errors)
    if ($errors) { exit 1 }
    $tree.FindAll({ $true }, $true) | ForEach-Object {
        $_.GetType().Name; "$($_.Operator)"; $_.ParameterName
        if ($_.NullConditional) { 'NullConditional' }
        if ($_.CommandElements.Count -gt 3 -and $_.GetCommandName() -eq 'Join-Path') { 'LongJoin' }
    }
    """
    used = set(pwsh(command, {"SCRIPT": ROOT / "scripts/bootstrap.ps1"}, check=True).stdout.split())
    newer = "TernaryExpressionAst PipelineChainAst QuestionQuestion QuestionQuestionEquals"
    assert "FunctionDefinitionAst" in used
    assert not used & {*newer.split(), "NullConditional", "LongJoin", "AsHashtable", "Parallel"}


@pytest.mark.slow
def test_a_fresh_kit_and_a_second_run(kit):
    emulated = script(kit.folder / "path/python.exe", STAND_IN)
    emulated.with_name("python.exe.platform").write_text("win-amd64")
    words = ["--source", "C:\\my tf\\", "--", '--copt=-DA="b c"', "", "é*"]
    with Proxy(kit.server, login="me:p@ss") as proxy:
        proxy.RequestHandlerClass = challenging(proxy.RequestHandlerClass)
        setting = proxy.base.replace("//", "//me:p%40ss@")
        installer, venv, pip, woa = kit.run(
            *words, code=7, BOOTSTRAP_CODE=7, HTTP_PROXY=setting, PATH=f"{emulated.parent}:/bin"
        )
    assert proxy.requests
    assert "InstallAllUsers=0" in installer
    assert venv[-1] == str(kit.home / "venv")
    assert pip[-1] == str(kit.script.parent.parent)
    assert woa == ["woa.exe", "bootstrap", "tensorflow", *words]
    assert f"Set-Alias woa '{kit.home}/venv/Scripts/woa.exe'" in kit.said
    assert os.listdir(kit.home) == ["venv"]
    assert "Smart App Control" not in kit.said
    assert kit.run("sample", "--offline") == [["woa.exe", "bootstrap", "sample", "--offline"]]


@pytest.mark.slow
def test_a_wrong_hash_is_never_run_and_no_password_is_shown(kit):
    script(kit.installer, STAND_IN + "# changed")
    assert kit.run(code=1, WOA_MIRROR=kit.server.base.replace("//", "//me:secret@")) == []
    assert hashlib.sha256(kit.installer.read_bytes()).hexdigest() in kit.said
    assert kit.digest in kit.said
    assert "secret" not in kit.said
    assert os.listdir(kit.home) == []


@pytest.mark.slow
def test_a_mirror_folder_comes_first_and_woa_toml_is_the_default_recipe(kit):
    touch(kit.folder, "woa.toml")
    assert kit.run(WOA_MIRROR=f'"{kit.server.folder}"')[-1] == ["woa.exe", "bootstrap"]
    assert kit.server.requests == []


@pytest.mark.slow
def test_beside_a_bundle_it_needs_no_network(kit):
    stick = kit.bundle()
    touch(stick, "mine.toml")
    *_, pip, imported, woa = kit.run("--jobs", "2")
    assert "--no-index" in pip
    assert pip[-1] == str(stick / "woa-kit/wheels/woa-1.0-py3-none-any.whl")
    assert imported == ["woa.exe", "bundle", "import", str(stick / "tf.7z"), "--json"]
    assert woa == ["woa.exe", "bootstrap", str(stick / "mine.toml"), "--offline", "--jobs", "2"]
    assert kit.server.requests == []
    touch(stick, "other.7z")
    assert kit.run(code=1) == []
    assert "Name the bundle" in kit.said
    assert kit.run(str(stick / "other.7z"), code=2, IMPORT_CODE=2)[-1][1] == "bundle"


@pytest.mark.slow
def test_it_refuses_to_clear_a_folder_that_is_no_venv(kit):
    touch(kit.home, "venv/mine/notes.txt")
    assert kit.run(code=1) == []
    assert (kit.home / "venv/mine/notes.txt").exists()


@pytest.mark.slow
def test_an_x64_machine_without_python_is_told_what_to_install(kit):
    assert kit.run(code=1, MACHINE="AMD64") == []
    assert "winget install" in kit.said


@pytest.mark.slow
def test_a_python_that_lacks_wheels_is_passed_over_and_its_venv_made_again(kit):
    too_new = conda_environment("linux-python-3.15", "python=3.15") / "bin/python"
    for folder, real in (("new", too_new), ("old", sys.executable), ("venv/Scripts", too_new)):
        script(kit.home / folder / "python.exe", STAND_IN)
        script(kit.home / folder / "python.exe.real", f'exec "{real}" "$@"')
    script(kit.home / "old/python.exe", f'echo "$@" >> "$0.calls"\n{STAND_IN}')
    touch(kit.home, "venv/pyvenv.cfg", "venv/Scripts/pip.exe")

    venv, _, _ = kit.run(PATH=f"{kit.home}/new:{kit.home}/old:/bin")

    assert venv[-2:] == ["--clear", str(kit.home / "venv")]
    assert "-m venv" in (kit.home / "old/python.exe.calls").read_text()


@pytest.mark.slow
def test_a_venv_whose_pip_is_broken_is_made_again(kit):
    kit.run()
    touch(kit.home, "venv/Scripts/python.exe.broken")
    venv, _, _ = kit.run()
    assert venv[-2:] == ["--clear", str(kit.home / "venv")]


@pytest.mark.slow
def test_smart_app_control_is_named_even_if_woa_never_starts(kit):
    kit.run(code=1, MACHINE="AMD64", APP_CONTROL=1)
    assert "warning: Smart App Control is on" in kit.said
