import random
import subprocess
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from woa.python.build.command_text import fill_for_cmd, fill_for_sh, windows_only_part


@pytest.mark.parametrize(
    ("command", "filled"),
    [
        ("pytest {project}/tests", r'pytest "C:\a b"/tests'),
        ('pytest "{project}/tests" {wheel}', r'pytest "C:\a b/tests" C:\w.whl'),
        ("echo #{project} {other}", "echo {project} {other}"),
        ("one\n  two &&\n three \\\n  -x\n && four\n", "one && two && three -x && four"),
    ],
)
def test_commands_are_filled_in_for_cmd(command, filled):
    places = {"project": PureWindowsPath(r"C:\a b"), "wheel": PureWindowsPath(r"C:\w.whl")}
    assert fill_for_cmd(command, places) == filled


def test_sh_reads_a_filled_path_as_that_path():
    chance, script, expected = random.Random(1), [], []
    forms = ["{project}/x", '"{project}/x"', "'{project}/x'", "\"\"{project}'/x'"]
    for _ in range(200):
        path = "/a" + "".join(chance.choices(" '\"$`\\;&*é{}#", k=4))
        command = f"printf '%s\\0' \"it's\" \\\" {chance.choice(forms)}"
        script.append(fill_for_sh(command, {"project": PurePosixPath(path)}))
        expected += ["it's", '"', f"{path}/x"]
    printed = subprocess.run(["sh", "-c", "\n".join(script)], capture_output=True, check=True)
    assert printed.stdout.decode().split("\0")[:-1] == expected


@pytest.mark.parametrize(
    "command",
    [
        r"python tools\generate.py",
        r"python generate.py {project}\out",
        r'delvewheel repair --add-path "C:\vcpkg\bin" {wheel}',
        "cmake --install b --prefix C:/deps",
        "set FAST=1 && python generate.py",
        'set "FAST=1" && python generate.py',
        'python generate.py "%RUNNER_TEMP%"',
        "pip install a && call vcvarsall.bat arm64",
        "tools/setup.BAT",
        "copy {wheel} {dest_dir}",
        "if exist build rd /s /q build",
        "powershell -File x.ps1",
        "python a.py & python b.py",
        "python a.py 2>NUL",
    ],
)
def test_a_command_for_windows_alone_is_recognised(command):
    assert windows_only_part(command)


@pytest.mark.parametrize(
    "command",
    [
        "pip install delvewheel && python -m generate copy",
        "delvewheel repair -w {dest_dir} --exclude a.dll {wheel}",
        "bash {project}/tools/before.sh >log 2>&1",
        r"sed -i 's/a\.b/c\n/' x && printf '%s%d' a 1 && date +%Y%m%d",
        r'''python -c "print('a\n' & 1); del x"''',
        "set -e; curl -O 'https://example.org/a%20b%2Fc?d=1&e=2'",
        "$CC a.c -o tool.exe && A=b.exe make \\\n  all",
        r"find . -name \*.c -exec touch {} \;",
    ],
)
def test_a_command_that_sh_can_run_is_not(command):
    assert not windows_only_part(command)
