"""Decides for which Pythons a project is built."""

import ast
import configparser
import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from woa.errors import UsageError
from woa.python.build.sdist import Sdist
from woa.python.interpreter import (
    Interpreter,
    choose_interpreter,
    pinned_interpreters,
    short_version,
    version_order,
)
from woa.python.root import version_of
from woa.python.wheel_build.cibuildwheel import Cibuildwheel
from woa.python.wheel_build.variables import identifier_of
from woa.store.pins import Pins
from woa.system.text import read_text

# What cibuildwheel 4.4 builds for ARM64 Windows.
CIBUILDWHEELS_BUILDS = [
    f"cp3{minor}-win_arm64" for minor in (9, 10, 11, 12, 13, 14, "14t", 15, "15t")
]


def named_interpreters(
    versions: Sequence[str], roots: Sequence[Path], pins: Pins
) -> list[Interpreter]:
    """Those that the command line names, the oldest first. A root stands in for its version."""
    own = [choose_interpreter(None, root, pins) for root in roots]
    own = [replace(it, version=version_of(Path(str(it.source)))) for it in own]
    chosen = [_interpreter_for(version, own, pins) for version in versions] or own
    for root in own:
        if not any(it.source == root.source for it in chosen):
            raise UsageError(
                "bad-python-root",
                f"{root.source} is Python {root.version}, which --python does not name",
                f"Add --python {short_version(root.version)}, or leave --python out.",
            )
    unique = {short_version(it.version): it for it in chosen}
    return sorted(unique.values(), key=lambda it: version_order(it.version))


def required_python(source: Sdist, environ: Mapping[str, str]) -> SpecifierSet:
    """The versions that the project says it is for, wherever cibuildwheel would look."""
    text = (
        environ.get("CIBW_PROJECT_REQUIRES_PYTHON")
        or source.requires_python
        or _in_setup_cfg(source.root / "setup.cfg")
        or _in_setup_py(source.root / "setup.py")
    )
    try:
        return SpecifierSet(text)
    except InvalidSpecifier as error:
        message = f"the project's requires-python is not valid: {text!r}"
        raise UsageError(
            "bad-value", message, 'Write it in this form:\nrequires-python = ">=3.11"'
        ) from error


def check_supported(interpreters: Sequence[Interpreter], required: SpecifierSet) -> None:
    for interpreter in interpreters:
        if not _supports(required, identifier_of(interpreter)):
            raise UsageError(
                "unsupported-python",
                f"the project requires Python {required}, not {short_version(interpreter.version)}",
                f"Give --python a version that is {required}.",
            )


def supported_interpreters(
    required: SpecifierSet, table: Cibuildwheel, pins: Pins
) -> list[Interpreter]:
    """The pinned ones that requires-python, `build` and `skip` allow."""
    pinned = pinned_interpreters(pins)
    chosen = [it for it in pinned if _is_selected(required, table, identifier_of(it))]
    if not chosen:
        raise UsageError(
            "unsupported-python",
            f"{table.origin}: requires-python, or cibuildwheel's build and skip, "
            f"rule out all of {', '.join(map(identifier_of, pinned))}",
            "Name a version with --python, which overrules build and skip.",
        )
    return chosen


def left_out(
    required: SpecifierSet, table: Cibuildwheel, chosen: Sequence[Interpreter]
) -> list[str]:
    """The builds that are not chosen, though cibuildwheel has them or `build` names them."""
    patterns = " ".join(table.get("build", ""))
    named = [f"{name}-win_arm64" for name in re.findall(r"\bcp3(?:[6-9]|\d\d)t?\b", patterns)]
    return [
        identifier
        for identifier in dict.fromkeys([*CIBUILDWHEELS_BUILDS, *named])
        if _is_allowed(required, table, identifier) and identifier not in map(identifier_of, chosen)
    ]


def _interpreter_for(version: str, own: list[Interpreter], pins: Pins) -> Interpreter:
    wanted = short_version(version.strip().lower())
    # python.org's installer puts both builds of a version in one folder.
    fitting = [it for it in own if short_version(it.version) == wanted] or [
        it
        for it in own
        if f"{short_version(it.version)}t" == wanted
        and Path(str(it.source), f"python{wanted}.exe").is_file()
    ]
    return choose_interpreter(version, Path(str(fitting[0].source)) if fitting else None, pins)


def _is_selected(required: SpecifierSet, table: Cibuildwheel, identifier: str) -> bool:
    # Only cibuildwheel 3 has 3.13t, and only under this name.
    is_enabled = "cpython-freethreading" in table.get("enable", identifier)
    if identifier.startswith("cp313t") and not is_enabled:
        return False
    return _is_allowed(required, table, identifier)


def _is_allowed(required: SpecifierSet, table: Cibuildwheel, identifier: str) -> bool:
    is_built = table.selects("build", identifier) or not table.get("build", identifier)
    return _supports(required, identifier) and is_built and not table.selects("skip", identifier)


def _supports(required: SpecifierSet, identifier: str) -> bool:
    minor = identifier.partition("-")[0].removeprefix("cp3").removesuffix("t")
    return any(f"3.{minor}.{micro}" in required for micro in (0, 99))


def _in_setup_cfg(path: Path) -> str:
    parser = configparser.ConfigParser(interpolation=None)
    with suppress(configparser.Error):  # The build will say what is wrong with it.
        parser.read_string(read_text(path) if path.is_file() else "")
    return parser.get("options", "python_requires", fallback="")


def _in_setup_py(path: Path) -> str:
    """The value, if the script states exactly one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = ast.walk(ast.parse(path.read_bytes()))
    except (OSError, SyntaxError, ValueError):
        return ""
    stated = [
        it.value for it in nodes if isinstance(it, ast.keyword) and it.arg == "python_requires"
    ]
    return str(stated[0].value) if len(stated) == 1 and isinstance(stated[0], ast.Constant) else ""
