"""Decides for which Pythons a project is built."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from woa.errors import UsageError
from woa.python.interpreter import (
    Interpreter,
    choose_interpreter,
    pinned_interpreters,
    short_version,
    version_order,
)
from woa.python.wheel_build.cibuildwheel import Cibuildwheel
from woa.store.pins import Pins
from woa.wheelhouse.python_root import version_of
from woa.wheelhouse.sdist import Sdist


def identifier_of(interpreter: Interpreter) -> str:
    """cibuildwheel's name for the build, such as cp314t-win_arm64."""
    return f"cp{short_version(interpreter.version).replace('.', '')}-win_arm64"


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


def check_supported(interpreters: Sequence[Interpreter], source: Sdist) -> None:
    for interpreter in interpreters:
        if not _supports(source, interpreter):
            raise UsageError(
                "unsupported-python",
                f"the project requires Python {source.requires_python}, "
                f"not {short_version(interpreter.version)}",
                f"Give --python a version that is {source.requires_python}.",
            )


def supported_interpreters(source: Sdist, table: Cibuildwheel, pins: Pins) -> list[Interpreter]:
    """The pinned ones that requires-python, `build` and `skip` allow."""
    pinned = pinned_interpreters(pins)
    chosen = [it for it in pinned if _supports(source, it) and _is_selected(table, it)]
    if not chosen:
        raise UsageError(
            "unsupported-python",
            f"{table.origin}: requires-python, or build and skip in [tool.cibuildwheel], "
            f"rule out all of {', '.join(map(identifier_of, pinned))}",
            "Name a version with --python, which overrules build and skip.",
        )
    return chosen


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


def _is_selected(table: Cibuildwheel, interpreter: Interpreter) -> bool:
    identifier = identifier_of(interpreter)
    enabled = {"cpython-freethreading", "all"} & set(table.get("enable", identifier))
    # Free threading was an experiment in 3.13.
    if identifier.startswith("cp313t") and not enabled:
        return False
    if table.get("build", identifier) and not table.selects("build", identifier):
        return False
    return not table.selects("skip", identifier)


def _supports(source: Sdist, interpreter: Interpreter) -> bool:
    try:
        required = SpecifierSet(source.requires_python)
    except InvalidSpecifier as error:
        message = f"the project's requires-python is not valid: {source.requires_python!r}"
        raise UsageError(
            "bad-value", message, 'Write it in this form:\nrequires-python = ">=3.11"'
        ) from error
    minor = version_order(interpreter.version)[0]
    return any(f"3.{minor}.{micro}" in required for micro in (0, 99))
