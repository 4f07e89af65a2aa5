"""Runs a project's test command on a device, against its installed wheel."""

import re
import shutil
from dataclasses import replace
from pathlib import Path, PurePath

from woa.devices.device import Device
from woa.python.base import BasePython
from woa.python.context import PythonContext
from woa.python.environment import PROGRAM, make_environment, on_device
from woa.python.wheel_build.settings import WheelTests, evaluate
from woa.system.files import copy_file, write_file
from woa.system.redact import redact
from woa.wheels.wheel import Wheel

_GUEST = Path(__file__).parents[1] / "guest"
# Time for Python to start, and to say where it hangs.
_SECONDS_OF_GRACE = 10
_LONGEST_DETAIL = 36
_PLACEHOLDER = re.compile(r'"|#?\{(?:project|package|wheel)\}')
_SPECIAL_IN_CMD = re.compile(r"[\s&|<>^(),;=]")


def lay_out(
    folder: Path,
    wheel: Path,
    project: Path,
    tests: WheelTests,
    base: BasePython,
    device: Device,
    context: PythonContext,
) -> None:
    """Put all that the tests need in `folder`. They may change any of it."""
    extras = f"[{','.join(tests.extras)}]" if tests.extras else ""
    requirements = [f"{wheel}{extras}", *tests.packages.requirements]
    packages = replace(tests.packages, requirements=requirements)
    make_environment(folder / "env", base, packages, device, context)
    site = folder / "env/Lib/site-packages"
    copy_file(_GUEST / "harness.py", site / "woa_harness.py")
    write_file(site / "woa_harness.pth", "import woa_harness\n")
    copy_file(_GUEST / "shell.py", folder / "shell.py")
    (folder / "cwd").mkdir()
    for name in tests.sources:
        _copy(project / name, folder / "cwd" / name)
    used = " ".join([tests.command, *(text for _, text in tests.variables)])
    if re.search(r"\{project\}|\{package\}|pwd|PWD", used):
        _copy(project, folder / "project")
    if "{wheel}" in used:
        copy_file(wheel, folder / wheel.name)


def run_command(
    folder: Path, wheel: Path, tests: WheelTests, device: Device, log: Path, context: PythonContext
) -> int:
    """Run the tests that `lay_out` prepared, and return their exit code or crash status."""
    with (
        on_device(folder, device) as there,
        context.reporter.task("Running the tests") as task,
        log.open("w", encoding="utf-8", buffering=1) as file,
    ):

        def record(line: str) -> None:
            print(redact(line), file=file)
            if line.strip():
                task.update(detail=f"testing: {_last_words(redact(line))}")

        places = {"project": there / "project", "package": there / "project"}
        command = fill_command(tests.command, places | {"wheel": there / wheel.name})
        environ = {**context.host.environ, "PATH": "%PATH%"}
        own = evaluate(tests.variables, environ, str(there / "project"))
        env = {
            "VIRTUAL_ENV": str(there / "env"),
            "PYTHONIOENCODING": "utf-8",
            "PYTHONUNBUFFERED": "1",
            "PYTHONFAULTHANDLER": "1",
            "WOA_TEST_PATH": own.pop("PATH", "%PATH%"),
            **own,
            "WOA_TEST_COMMAND": command,
            "WOA_TEST_SECONDS": str(tests.timeout),
            "WOA_TEST_PACKAGES": " ".join(_top_level_names(wheel)),
        }
        record(f"$ {command}")
        return device.execute(
            [there / "env" / PROGRAM, "-I", "-S", there / "shell.py"],
            cwd=there / "cwd",
            env=env,
            on_line=record,
            timeout=tests.timeout + _SECONDS_OF_GRACE,
            check=False,
        ).returncode


def _last_words(line: str) -> str:
    """The end of a line, where pytest has its percentage, cut between words."""
    words = line.split()[-_LONGEST_DETAIL:]
    while len(words) > 1 and len(" ".join(words)) > _LONGEST_DETAIL:
        del words[0]
    return " ".join(words)[-_LONGEST_DETAIL:]


def fill_command(command: str, places: dict[str, PurePath]) -> str:
    """The command on one line, with its placeholders filled in, in quotes if cmd needs them."""
    quoted = False

    def fill(found: re.Match[str]) -> str:
        nonlocal quoted
        if found[0] == '"':
            quoted = not quoted
        if found[0][0] != "{":
            return found[0].removeprefix("#")
        path = str(places[found[0][1:-1]])
        return f'"{path}"' if _SPECIAL_IN_CMD.search(path) and not quoted else path

    # cmd would run the first line alone, and report its success.
    joined = re.sub(r"\s*(&&|\|\|?|[\\^])[ \t]*\n\s*", _continue_line, command.strip())
    return _PLACEHOLDER.sub(fill, re.sub(r"\s*\n\s*(?:&&\s*)?", " && ", joined))


def _continue_line(found: re.Match[str]) -> str:
    return " " if found[1] in "\\^" else f" {found[1]} "


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        ignore = shutil.ignore_patterns(".git", "__pycache__")
        shutil.copytree(
            source, target, ignore=ignore, ignore_dangling_symlinks=True, dirs_exist_ok=True
        )
    else:
        copy_file(source, target)


def _top_level_names(wheel: Path) -> list[str]:
    """The packages and modules that a wheel installs, but for tests that slipped into it."""
    with Wheel(wheel) as opened:
        names = {re.split(r"[/.]", member.name)[0] for member in opened}
    return sorted(name for name in names - {"test", "tests", "conftest"} if name.isidentifier())
