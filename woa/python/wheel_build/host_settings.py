"""Turns a project's settings into what is done on this machine, for one version of Python."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from woa.errors import UsageError
from woa.python.build.command_text import windows_only_part
from woa.python.build.project_plan import ProjectCommand, ProjectPlan
from woa.python.build.snapshot import Snapshot
from woa.python.interpreter import Interpreter
from woa.python.model import BuildOptions, parse_config_settings
from woa.python.wheel_build.cibuildwheel import Cibuildwheel
from woa.python.wheel_build.keys import DEFAULTS
from woa.python.wheel_build.variables import evaluate, given_to_builds, identifier_of
from woa.system.host import Host
from woa.system.redact import learn_secrets

_NO_ISOLATION = ("-n", "--no-isolation", "--no-build-isolation")
_CONFIG_SETTING = re.compile(r"(?:-C|--config-settings?(?:=|$))(.*)", re.DOTALL)
_CONSTRAINTS = re.compile(r"--(?:build-constraints?|dependency-constraints-txt)(?:=(.*))?")
_HARMLESS = re.compile(
    r"-[vqxw]+|--(verbose|quiet|skip-dependency-check|wheel|no-deps|no-cache(-dir)?|no-clean"
    r"|use-pep517|installer=\w+|disable-pip-version-check)"
)


class HostSettings:
    """`plan` is the result. `given` are the command line's options, which have the last word."""

    def __init__(
        self,
        table: Cibuildwheel,
        interpreter: Interpreter,
        snapshot: Snapshot,
        given: BuildOptions,
        host: Host,
    ) -> None:
        self._interpreter, identifier = interpreter, identifier_of(interpreter)
        self._table, self._identifier, self._given, self._host = table, identifier, given, host
        self._isolated, self._pairs, self._constraints = True, list[str](), list[str]()
        self._read_frontend(iter(table.get("build-frontend", identifier)))
        repair = self._command("repair-wheel-command")
        is_default = not table.is_set("repair-wheel-command", identifier)
        self.plan = ProjectPlan(
            snapshot=snapshot,
            options=self._options,
            isolated=self._isolated,
            before_all=self._command("before-all"),
            before_build=self._command("before-build"),
            repair=None if is_default else repair,
            fallback_repair=repair if is_default else None,
            audits=self._audits(),
            audit_requires=table.get("audit-requires", identifier),
            tool_constraints=self._tool_constraints(snapshot.project),
        )

    def _options(self, copy: Snapshot) -> BuildOptions:
        table, identifier, environ = self._table, self._identifier, self._host.environ
        variables = given_to_builds(self._interpreter, environ)
        assignments = table.get("environment", identifier)
        variables |= evaluate(assignments, {**environ, **variables}, str(copy.project))
        if "PATH" in variables and not self._host.is_windows:
            variables["PATH"] = variables["PATH"].replace(";", os.pathsep)
        if self._constraints:
            files = [(copy.project / filled(it, copy)).as_uri() for it in self._constraints]
            variables["UV_BUILD_CONSTRAINT"] = " ".join(files)
        pairs = [f"{key}={value}" for key, value in table.get("config-settings", identifier)]
        pairs = [filled(pair, copy) for pair in pairs + self._pairs]
        learn_secrets(pairs)
        return replace(
            self._given,
            environment={**variables, **self._given.environment},
            config_settings={**parse_config_settings(pairs), **self._given.config_settings},
        )

    def _read_frontend(self, arguments: Iterator[str]) -> None:
        """woa is the front end. It takes those arguments of pip, build and uv that it can."""
        for word in arguments:
            if word in _NO_ISOLATION:
                self._isolated = False
            elif found := _CONFIG_SETTING.fullmatch(word):
                pair = found[1] or next(arguments, "")
                self._pairs.append(pair if "=" in pair else f"{pair}=")
            elif found := _CONSTRAINTS.fullmatch(word):
                self._constraints.append(found[1] or next(arguments, ""))
            elif word == "--installer":
                next(arguments, "")
            elif not _HARMLESS.fullmatch(word):
                raise self._table.refusal(
                    "build-frontend", self._identifier, word.partition("=")[0]
                )

    def _command(self, key: str, text: str | None = None) -> ProjectCommand | None:
        table, identifier = self._table, self._identifier
        text = text or " && ".join(table.get(key, identifier))
        if not text:
            return None
        command = ProjectCommand(text, table.origin_of(key, identifier), table.variable_for(key))
        if not self._host.is_windows and (part := windows_only_part(text)):
            raise UsageError(
                "windows-command",
                f"{command.origin} is written for Windows alone, as '{part}' shows, "
                "and woa would run it in sh on this machine",
                command.way_out,
            )
        return command

    def _audits(self) -> list[ProjectCommand]:
        """The project's own. woa checks the stable ABI itself, as the default command does."""
        texts = " && ".join(self._table.get("audit-command", self._identifier)).split(" && ")
        if texts == DEFAULTS["audit-command"]:
            return []
        commands = (self._command("audit-command", text) for text in filter(None, texts))
        return [command for command in commands if command]

    def _tool_constraints(self, project: Path) -> list[str]:
        lines = []
        for kind, value in self._table.get("dependency-versions", self._identifier):
            if kind == "packages":
                lines.append(value)
                continue
            path = project / value.replace("\\", "/")
            python = self._identifier.partition("-")[0].removeprefix("cp").removesuffix("t")
            own = path.with_name(f"{path.stem}-python{python}{path.suffix}")
            lines.append(f"-c {(own if own.is_file() else path).as_uri()}")
        return lines


def filled(text: str, copy: Snapshot) -> str:
    """A value that no shell reads, with its placeholders filled in."""

    def fill(found: re.Match[str]) -> str:
        return found[0][1:] if found[1] else copy.places[found[2]].as_posix()

    return re.sub(r"(#?)\{(project|package)\}", fill, text)
