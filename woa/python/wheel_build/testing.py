"""Runs a project's test command on a device, against its installed wheel."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePath

from woa.devices.device import Device
from woa.errors import WoaError
from woa.python.build.command_text import fill_for_cmd
from woa.python.build.snapshot import Snapshot
from woa.python.context import PythonContext
from woa.python.env.base import BasePython
from woa.python.env.environment import PROGRAM, make_environment, on_device
from woa.python.wheel_build.settings import WheelTests
from woa.python.wheel_build.variables import evaluate
from woa.sources.project_copy import clone
from woa.system.files import copy_file, remove, write_file
from woa.system.links import is_link
from woa.system.redact import redact
from woa.wheels.wheel import Wheel

_GUEST = Path(__file__).parent / "guest"
# Time for Python to start, and to say where it hangs.
_SECONDS_OF_GRACE = 10
_LONGEST_DETAIL = 36


def lay_out(
    folder: Path,
    wheel: Path,
    tests: WheelTests,
    base: BasePython,
    device: Device,
    context: PythonContext,
) -> None:
    """Put the tests' environment in `folder`. They may change any of it."""
    extras = f"[{','.join(tests.extras)}]" if tests.extras else ""
    requirements = [f"{wheel}{extras}", *tests.packages.requirements]
    options = folder.with_name(f"{folder.name}-options.txt")
    write_file(options, "\n".join(tests.options.lines()))
    files = [options, *tests.packages.files]
    packages = replace(tests.packages, requirements=requirements, files=files)
    try:
        make_environment(folder / "env", base, packages, device, context)
    finally:
        remove(options)  # An index's address may hold a password.
    site = folder / "env/Lib/site-packages"
    copy_file(_GUEST / "harness.py", site / "woa_harness.py")
    write_file(site / "woa_harness.pth", "import woa_harness\n")
    copy_file(_GUEST / "shell.py", folder / "shell.py")
    if "{wheel}" in tests.command:
        copy_file(wheel, folder / wheel.name)


def copy_sources(folder: Path, snapshot: Snapshot, origin: Path, tests: WheelTests) -> None:
    """Put what the tests use of the project in `folder`. `origin` is the user's own folder."""
    (folder / "cwd").mkdir()
    for name in tests.sources:
        source, target = snapshot.project / name, folder / "cwd" / name
        if source.is_dir():
            clone(source, target, _for_the_device(source, origin))
        elif source.is_file():
            copy_file(source, target)
        else:
            fix = "Correct test-sources, or the command that should make that file."
            raise WoaError("no-such-file", f"test-sources names {name}, which is not there", fix)
    used = " ".join([tests.command, *(text for _, text in tests.variables)])
    if tests.before or re.search(r"\{project\}|\{package\}|pwd|PWD", used):
        clone(snapshot.top, folder / "project", _for_the_device(snapshot.top, origin))


def _for_the_device(copied: Path, origin: Path) -> Callable[[Path], bool]:
    """Leaves out git, caches, and links to the folders above, all of which would be sent."""
    above = {*copied.resolve().parents, *origin.resolve().parents}

    def is_wanted(path: Path) -> bool:
        leads_out = is_link(path) and Path(os.path.realpath(path)) in above
        return not (leads_out or path.name in (".git", "__pycache__"))

    return is_wanted


def run_command(
    folder: Path,
    wheel: Path,
    snapshot: Snapshot,
    tests: WheelTests,
    device: Device,
    log: Path,
    context: PythonContext,
) -> int:
    """Run the tests that are laid out in `folder`, and return their exit code or crash status."""
    with (
        on_device(folder, device) as there,
        context.reporter.task("Running the tests") as task,
        log.open("w", encoding="utf-8", errors="replace", buffering=1) as file,
    ):

        def record(line: str) -> None:
            print(redact(line), file=file)
            if line.strip():
                task.update(detail=f"testing: {_last_words(redact(line))}")

        places = {
            name: there / "project" / path.relative_to(snapshot.top).as_posix()
            for name, path in snapshot.places.items()
        }
        before = fill_for_cmd(tests.before, places)
        command = fill_for_cmd(tests.command, places | {"wheel": there / wheel.name})
        environ = {**context.host.environ, "PATH": "%PATH%"}
        own = evaluate(tests.variables, environ, str(places["project"]))
        env = {
            "VIRTUAL_ENV": str(there / "env"),
            "PYTHONIOENCODING": "utf-8",
            "PYTHONUNBUFFERED": "1",
            "PYTHONFAULTHANDLER": "1",
            "WOA_TEST_PATH": own.pop("PATH", "%PATH%"),
            **own,
            "WOA_TEST_SECONDS": str(tests.timeout),
            "WOA_TEST_PACKAGES": " ".join(_top_level_names(wheel)),
        }

        def run(text: str, cwd: PurePath) -> int:
            record(f"$ {text}")
            return device.execute(
                [there / "env" / PROGRAM, "-I", "-S", there / "shell.py"],
                cwd=cwd,
                env=env | {"WOA_TEST_COMMAND": text},
                on_line=record,
                timeout=tests.timeout + _SECONDS_OF_GRACE,
                check=False,
            ).returncode

        if before and (status := run(before, places["project"])):
            message = f"before-test failed with exit code {status}; see {log}"
            fix = "Mend it, or override it with the variable CIBW_BEFORE_TEST_WINDOWS."
            raise WoaError("command-failed", message, fix)
        return run(command, there / "cwd")


def _last_words(line: str) -> str:
    """The end of a line, where pytest has its percentage, cut between words."""
    words = line.split()[-_LONGEST_DETAIL:]
    while len(words) > 1 and len(" ".join(words)) > _LONGEST_DETAIL:
        del words[0]
    return " ".join(words)[-_LONGEST_DETAIL:]


def _top_level_names(wheel: Path) -> list[str]:
    """The packages and modules that a wheel installs, but for tests that slipped into it."""
    with Wheel(wheel) as opened:
        names = {re.split(r"[/.]", member.name)[0] for member in opened}
    return sorted(name for name in names - {"test", "tests", "conftest"} if name.isidentifier())
