"""Joins the command line and the project's own settings, for one version of Python."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from woa.errors import UsageError
from woa.python.environment import Packages
from woa.python.wheel_build import values
from woa.python.wheel_build.cibuildwheel import Cibuildwheel
from woa.python.wheel_build.model import WheelBuildRequest
from woa.wheelhouse.model import BuildOptions, parse_config_settings
from woa.wheelhouse.sdist import Sdist

_FILE_OPTION = re.compile(r"(?:-r|--requirement=?)(.*)")
_TAKES_A_VALUE = re.compile(r"-[cefi]|--(only-binary|no-binary|constraint|.*-url|find-links)")


@dataclass(frozen=True)
class WheelTests:
    """How to test a wheel. The values of `variables` are still as bash would be given them."""

    command: str
    packages: Packages
    extras: Sequence[str]
    sources: Sequence[str]
    variables: Sequence[tuple[str, str]]
    timeout: float


class VersionSettings:
    """`build`, `tests` if there are any, and `warnings` of what woa does not honour."""

    def __init__(
        self,
        request: WheelBuildRequest,
        source: Sdist,
        table: Cibuildwheel,
        identifier: str,
        environ: Mapping[str, str],
    ) -> None:
        self._request, self._source, self._environ = request, source, environ
        self._table, self._identifier = table, identifier
        self.warnings = [f"{key} is not honoured" for key in table.unhonoured(identifier)]
        self.build = self._build()
        self.tests = self._tests() if request.test else None

    def _get(self, key: str) -> list[Any]:
        return self._table.get(key, self._identifier)

    def _build(self) -> BuildOptions:
        given = self._request.build
        pairs = [f"{key}={self._filled(value)}" for key, value in self._get("config-settings")]
        variables = evaluate(self._variables("environment"), self._environ, str(self._source.root))
        return replace(
            given,
            environment={**variables, **given.environment},
            config_settings={**parse_config_settings(pairs), **given.config_settings},
        )

    def _tests(self) -> WheelTests | None:
        request = self._request
        command = request.test_command or " && ".join(self._get("test-command"))
        if not command:
            return None
        if not request.test_command and self._table.selects("test-skip", self._identifier):
            self.warnings.append(
                "tool.cibuildwheel.test-skip leaves wheels untested; --test-command overrules it"
            )
            return None
        requirements, files = self._test_requires()
        for group in self._get("test-groups"):
            requirements += _dependency_group(self._source.pyproject, group, self._table.origin)
        # This machine's folders are of no use on the device.
        variables = [pair for pair in self._variables("environment") if pair[0].upper() != "PATH"]
        return WheelTests(
            command,
            Packages([*requirements, *request.test_requires], files, request.find_links),
            self._get("test-extras"),
            [self._test_source(name) for name in self._get("test-sources")],
            variables + self._variables("test-environment"),
            request.test_timeout,
        )

    def _variables(self, key: str) -> list[tuple[str, str]]:
        usable = []
        for name, text in self._get(key):
            try:
                values.expand(text, {}, "")
                usable.append((name, text))
            except ValueError as error:
                self.warnings.append(f"tool.cibuildwheel.{key} leaves {name} unset: {error}")
        return usable

    def _test_requires(self) -> tuple[list[str], list[Path]]:
        requirements, files, root = [], [], self._source.root
        arguments = iter(map(self._filled, self._get("test-requires")))
        for word in arguments:
            if option := _FILE_OPTION.fullmatch(word):
                files.append(root / (option[1] or next(arguments, "")).replace("\\", "/"))
            elif word.startswith("-"):
                self.warnings.append(f"{word} in tool.cibuildwheel.test-requires is not honoured")
                if _TAKES_A_VALUE.fullmatch(word):
                    next(arguments, "")
            else:
                requirements.append(str(root / word) if word.startswith(".") else word)
        return requirements, files

    def _test_source(self, name: str) -> str:
        root = self._source.root.resolve()
        path = (root / name.replace("\\", "/")).resolve()
        if not (path.exists() and path.is_relative_to(root)):
            raise UsageError(
                "no-such-file",
                f"{self._table.origin}: test-sources names {name}, which is not in the project",
                "Correct tool.cibuildwheel.test-sources, or put that file in the sdist.",
            )
        return path.relative_to(root).as_posix()

    def _filled(self, text: str) -> str:
        return re.sub(r"\{(project|package)\}", lambda _: self._source.root.as_posix(), text)


def evaluate(
    assignments: Sequence[tuple[str, str]], environ: Mapping[str, str], folder: str
) -> dict[str, str]:
    """The variables' values. Each may use those of `environ`, and those before it."""
    variables: dict[str, str] = {}
    for name, text in assignments:
        variables[name] = values.expand(text, {**environ, **variables}, folder)
    return variables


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
