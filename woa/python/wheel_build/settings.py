"""Joins the command line and the project's own settings, for one version of Python."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from woa.errors import UsageError
from woa.python.build.sdist import Sdist
from woa.python.build.snapshot import Snapshot
from woa.python.env.environment import Packages
from woa.python.interpreter import Interpreter
from woa.python.resolve.install_options import SWITCHES, WITH_VALUE, InstallOptions
from woa.python.wheel_build.cibuildwheel import Cibuildwheel
from woa.python.wheel_build.host_settings import HostSettings, filled
from woa.python.wheel_build.model import WheelBuildRequest
from woa.python.wheel_build.variables import describing, evaluate, given_to_builds, identifier_of
from woa.system.host import Host

_OPTION = re.compile(r"--([\w-]+)(?:=(.*))?|-(\w)(.*)")
_LONG_NAMES = {
    "r": "requirement",
    "c": "constraint",
    "f": "find-links",
    "i": "index-url",
    "U": "upgrade",
    "q": "quiet",
    "v": "verbose",
}
_HARMLESS = ("upgrade", "quiet", "verbose", "prefer-binary", "no-cache-dir", "force-reinstall")
_CALLS_PIP = re.compile(r"\bpip3?\s")


@dataclass(frozen=True)
class WheelTests:
    """How to test a wheel. The values of `variables` are still as bash would be given them.

    `before` runs first, in the project's folder.
    """

    command: str
    before: str
    packages: Packages
    options: InstallOptions
    extras: Sequence[str]
    sources: Sequence[str]
    variables: Sequence[tuple[str, str]]
    timeout: float


class VersionSettings:
    """The `plan` of the build, `tests` if there are any, and `warnings`."""

    def __init__(
        self,
        request: WheelBuildRequest,
        snapshot: Snapshot,
        table: Cibuildwheel,
        interpreter: Interpreter,
        host: Host,
    ) -> None:
        self._interpreter, identifier = interpreter, identifier_of(interpreter)
        self._request, self._snapshot, self._environ = request, snapshot, host.environ
        self._table, self._identifier = table, identifier
        self.warnings: list[str] = []
        table.check(identifier)
        self.plan = HostSettings(table, interpreter, snapshot, request.build, host).plan
        self.build = self.plan.options(snapshot)
        self._installer("environment", self.build.environment)
        self.tests = self._tests() if request.test else None

    def _get(self, key: str) -> list[Any]:
        return self._table.get(key, self._identifier)

    def _installer(self, key: str, variables: Mapping[str, str]) -> InstallOptions:
        try:
            return InstallOptions.of_variables(variables, self._snapshot.project)
        except UsageError as error:
            variable = self._table.variable_for(key)
            fix = (
                f"Take it out of {key}, or empty it:\nCIBW_INHERIT={key}-windows {variable}='NAME='"
            )
            raise UsageError(error.id, error.message, fix) from error

    def _tests(self) -> WheelTests | None:
        request, table, identifier = self._request, self._table, self._identifier
        given = re.sub(r"(?<!#)\{project\}", "{package}", request.test_command or "")
        command = given or " && ".join(self._get("test-command"))
        if not command:
            return None
        if not given and table.selects("test-skip", identifier):
            self.warnings.append(
                f"{table.origin_of('test-skip', identifier)} leaves wheels untested; "
                "--test-command overrules it"
            )
            return None
        before = " && ".join(self._get("before-test"))
        requirements, files, options = self._test_requires()
        pyproject = Sdist.at(self._snapshot.package).pyproject
        for group in self._get("test-groups"):
            requirements += _dependency_group(pyproject, group, table.origin)
        if _CALLS_PIP.search(f"{before} {command}"):
            requirements.append("pip")
        # This machine's folders are of no use on the device.
        variables = [pair for pair in self._get("environment") if pair[0].upper() != "PATH"]
        variables = [
            *describing(self._interpreter).items(),
            *variables,
            *self._get("test-environment"),
        ]
        here = given_to_builds(self._interpreter, self._environ)
        here |= evaluate(variables, {**self._environ, **here}, str(self._snapshot.project))
        return WheelTests(
            command,
            before,
            Packages([*requirements, *request.test_requires], files, request.find_links),
            self._installer("test-environment", here) + options,
            self._get("test-extras"),
            [self._test_source(name) for name in self._get("test-sources")],
            variables,
            request.test_timeout,
        )

    def _test_requires(self) -> tuple[list[str], list[Path], InstallOptions]:
        requirements, files, pairs, root = [], [], [], self._snapshot.project
        arguments = (filled(word, self._snapshot) for word in self._get("test-requires"))
        for word in arguments:
            if not (option := _OPTION.fullmatch(word)):
                requirements.append(str(root / word) if word.startswith(".") else word)
                continue
            name, value = option[1] or _LONG_NAMES.get(option[3], word[:2]), option[2] or option[4]
            if name == "requirement":
                files.append(root / (value or next(arguments, "")).replace("\\", "/"))
            elif name in WITH_VALUE:
                pairs.append((name, value or next(arguments, "")))
            elif name in SWITCHES:
                pairs.append((name, ""))
            elif name not in _HARMLESS:
                raise self._table.refusal("test-requires", self._identifier, word.partition("=")[0])
        return requirements, files, InstallOptions.of(pairs, root)

    def _test_source(self, name: str) -> str:
        root = self._snapshot.project
        path = Path(os.path.normpath(root / name.replace("\\", "/")))
        may_be_made = self.plan.before_all or self.plan.before_build
        if not ((may_be_made or path.exists()) and path.is_relative_to(root)):
            raise UsageError(
                "no-such-file",
                f"{self._table.origin}: test-sources names {name}, which is not in the project",
                "Correct tool.cibuildwheel.test-sources, or put that file in the sdist.",
            )
        return path.relative_to(root).as_posix()


def _dependency_group(
    pyproject: Mapping[str, Any], name: str, origin: str, within: tuple[str, ...] = ()
) -> Iterator[str]:
    groups = pyproject.get("dependency-groups", {})
    key = canonicalize_name(name)
    group = next((groups[each] for each in groups if canonicalize_name(each) == key), None)
    if not isinstance(group, list) or key in within:
        message = f"{origin}: the dependency group {name!r} is missing, or includes itself"
        raise UsageError(
            "bad-value",
            message,
            "Each name in test-groups must be a list of requirements in [dependency-groups].",
        )
    for item in group:
        if isinstance(item, dict):
            included = str(item.get("include-group"))
            yield from _dependency_group(pyproject, included, origin, (*within, key))
        else:
            yield str(item)
