"""A recipe applied to one host: where everything lies, and what its placeholders mean."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path, PurePath

from woa.errors import UsageError
from woa.recipes.environment import fixed_environment
from woa.recipes.hardware import Hardware
from woa.recipes.load import BUILT_IN, find_recipe, load_recipe
from woa.recipes.model import Recipe, Source, ToolChoice
from woa.recipes.placeholders import MissingPlaceholder, Value, Values, fill
from woa.recipes.tools import Tool, official_bazel_named_in, pin_for, resolve_tool
from woa.store.pins import Pins, load_pins, read_pins
from woa.system.cpu import FEATURES
from woa.system.host import Host
from woa.system.visual_studio import (
    find_visual_studio,
    needs_older_sdk,
    older_windows_sdk,
    usual_vc,
    visual_studio_at,
)
from woa.system.visual_studio_installer import installable_sdk

_MEMORY_FOR_THE_SYSTEM_GB = 2
SDK_VARIABLE = "BAZEL_WINSDK_FULL_VERSION"


@dataclass(frozen=True)
class Options:
    """The command line's part. Paths are absolute, in the host's flavour."""

    source: PurePath | None = None
    out: PurePath | None = None
    jobs: int | None = None
    pins: Path | None = None
    require_pins: bool = False
    find_links: tuple[PurePath, ...] = ()
    offline: bool = False
    flags: tuple[str, ...] = ()
    disk_cache: PurePath | None = None
    remote_cache: str = ""
    install_visual_studio: bool = False


@dataclass(frozen=True)
class Setup:
    """Making one writes nothing. For a host that is not live it reads only the recipe's files."""

    recipe: Recipe
    file: Path
    host: Host
    options: Options = field(default_factory=Options)

    @classmethod
    def load(cls, reference: str | None, host: Host, options: Options | None = None) -> "Setup":
        file = find_recipe(reference)
        return cls(load_recipe(file), file, host, options or Options())

    @property
    def reference(self) -> str:
        """What names this recipe on a command line."""
        return self.recipe.name if self.file.parent == BUILT_IN else str(self.file)

    @property
    def workspace(self) -> PurePath:
        """One for each recipe file, and a further one for each `--source` tree."""
        name = self.recipe.name
        if self.file.parent != BUILT_IN:
            name += f"-{short_id(self.file)}"
        if self.options.source:
            name += f"+{short_id(self.options.source)}"
        return self.host.home / "work" / name

    @cached_property
    def sources(self) -> dict[str, Source]:
        return {
            name: source
            for name, source in self.recipe.sources.items()
            if self.host.name in source.hosts
        }

    def users_tree(self, name: str) -> PurePath | None:
        """Where a source lies if it is the user's own, which woa neither fetches nor deletes."""
        if name == self.recipe.main_source and self.options.source:
            return self.options.source
        path = self.recipe.sources[name].path
        return self.host.path(path) if path else None

    def tree_of(self, name: str) -> PurePath:
        return self.users_tree(name) or self.workspace / "src" / name

    @property
    def tree(self) -> PurePath:
        return self.tree_of(self.recipe.main_source)

    def output_base(self, source: str) -> PurePath:
        """Short, as cl.exe cannot write past 260 characters whatever Windows allows."""
        return self.host.home / "b" / short_id(self.workspace / source)

    @property
    def temp(self) -> PurePath:
        return self.host.home / "tmp"

    @property
    def venv(self) -> PurePath:
        return self.workspace / "venv"

    @property
    def interpreter(self) -> PurePath:
        """The venv's Python if the recipe has one, and otherwise woa's own."""
        if not self.recipe.python.version:
            return self.host.python
        return self.venv / ("Scripts/python.exe" if self.host.is_windows else "bin/python")

    @property
    def bazel(self) -> PurePath:
        """The Bazel that builds the main source."""
        if self._bazel_comes_later:
            return self.workspace / "bin" / f"bazel{self.host.exe}"
        return self.program("bazel")

    @property
    def source_names_bazel(self) -> bool:
        """A Bazel of the user's own wins over the one that the source names."""
        bazel, built = self.tools.get("bazel"), self.recipe.bazel_from_source.source
        return bool(self.recipe.bazel.version_file and bazel and bazel.pin and not built)

    @property
    def _bazel_comes_later(self) -> bool:
        return bool(self.recipe.bazel_from_source.source) or self.source_names_bazel

    def program(self, tool: str) -> PurePath:
        if tool not in self.tools:
            raise UsageError(
                "bad-recipe",
                f"{self.file}: tools.{tool} is not there on {self.host.name}",
                f"Add this host to tools.{tool}.hosts.",
            )
        chosen = self.tools[tool]
        folder = next(iter(chosen.path_folders), chosen.root)
        return chosen.found or folder / ((chosen.choice.program or tool) + self.host.exe)

    @cached_property
    def pins(self) -> Pins:
        pins = load_pins().overridden_by(self.recipe.tool)
        return pins.overridden_by(read_pins(self.options.pins)) if self.options.pins else pins

    @cached_property
    def tools(self) -> dict[str, Tool]:
        tools: dict[str, Tool] = {}
        for name, choice in self.recipe.tools.items():
            if self.host.name in choice.hosts:
                wanted = self._as_the_source_names(choice) if name == "bazel" else choice
                tools[name] = resolve_tool(name, wanted, self.host, self.pins, tools)
        return tools

    def _as_the_source_names(self, bazel: ToolChoice) -> ToolChoice:
        """The recipe's version stands in until the source is there."""
        file = self.recipe.bazel.version_file
        if not (file and self.host.live) or bazel.path:
            return bazel
        named = replace(
            bazel, version=official_bazel_named_in(Path(self.tree / file)) or bazel.version
        )
        return named if pin_for("bazel", named, self.host.name, self.pins) else bazel

    @cached_property
    def hardware(self) -> Hardware:
        return Hardware(self.recipe, self.host)

    @cached_property
    def vc(self) -> PurePath | None:
        """Visual Studio's VC folder; the usual one if none is found, which preflight reports."""
        choice = self.recipe.visual_studio
        if choice.path:
            return self.host.path(choice.path)
        if not (choice.year and self.host.is_windows):
            return None
        if found := find_visual_studio(self.host, choice.year):
            return found.vc
        edition = "BuildTools" if self.options.install_visual_studio else "Community"
        return usual_vc(self.host, choice.year, edition)

    @cached_property
    def windows_sdk(self) -> str:
        """The version of the SDK to build with. Empty if vcvarsall.bat may take the highest."""
        if not (self.vc and self.host.is_windows):
            return ""
        named = {name.upper(): value for name, value in self.recipe.env.items()}
        if SDK_VARIABLE in named:
            return _filled(named, self._values(self.tools)).get(SDK_VARIABLE, "")
        choice = self.recipe.visual_studio
        if in_vcvars := list(filter(_is_sdk_version, choice.vcvars)):
            return in_vcvars[0]
        found = visual_studio_at(Path(choice.path)) if choice.path and self.host.live else None
        year = found.year if found else choice.year
        if not needs_older_sdk(year, self.recipe.target_arch):
            return ""
        sdk = older_windows_sdk(self.host)
        return sdk.version if sdk else installable_sdk(year)

    @property
    def vcvars(self) -> list[str]:
        """The arguments of vcvarsall.bat, with the SDK among them."""
        words = list(self.recipe.visual_studio.vcvars)
        if words and self.windows_sdk and not any(map(_is_sdk_version, words)):
            words.append(self.windows_sdk)
        return words

    @property
    def jobs(self) -> int:
        spare_gb = self.host.memory / (1 << 30) - _MEMORY_FOR_THE_SYSTEM_GB
        by_memory = int(spare_gb / max(self.recipe.needs.memory_per_job_gb, 0.01))
        return self.options.jobs or max(1, min(self.host.cores, by_memory))

    def text(self, template: str) -> str:
        try:
            return fill(template, self._values(self.tools))
        except MissingPlaceholder as error:
            raise UsageError(
                "bad-recipe",
                f"{self.file}: {template!r} needs {{{error.args[0]}}}, "
                f"which this recipe does not have on {self.host.name}",
                "Give that tool this host, or use the placeholder only under [env].",
            ) from error

    def words(self, templates: Iterable[str]) -> list[str]:
        """One that its placeholders leave empty is no argument."""
        return [word for template in templates if (word := self.text(template)) or not template]

    def environment(self, extra: Mapping[str, str] | None = None) -> dict[str, str]:
        """What build, test and run_test.sh share."""
        first = [self.bazel.parent] if self._bazel_comes_later else []
        variables = _filled({**self._env, **(extra or {})}, self._values(self.tools))
        folders = [*first, self.interpreter.parent, *_path_of(self.tools.values())]
        return fixed_environment(self.host, folders, self.temp, variables)

    def environment_of(self, tools: Collection[str]) -> dict[str, str]:
        """A smaller one, of these tools and woa's own Python, that no other tool can change."""
        chosen = [self.tools[name] for name in tools if name in self.tools]
        folders = [*_path_of(chosen), self.host.python.parent]
        values = self._values([tool.name for tool in chosen], with_venv=False)
        return fixed_environment(self.host, folders, self.temp, _filled(self._env, values))

    @property
    def _env(self) -> dict[str, str]:
        sdk = {SDK_VARIABLE: self.windows_sdk} if self.windows_sdk else {}
        return sdk | self.recipe.env

    def _values(self, tools: Iterable[str], with_venv: bool = True) -> Values:
        values: dict[str, Value] = {name: self.tools[name].root for name in tools}
        values |= {
            "home": self.host.home,
            "work": self.workspace,
            "tree": self.tree,
            "temp": self.temp,
            "wheels": self.workspace / "packaged",
            "jobs": str(self.jobs),
            "compute-capabilities": lambda: self.hardware.capabilities,
            **{name: partial(self._if_cpu_has, name) for name in FEATURES},
        }
        if self.recipe.bazel.targets:
            values["bazel-tools"] = (
                self.output_base(self.recipe.main_source) / "external/bazel_tools"
            )
        if self.vc:
            values["vc"] = self.vc
        if with_venv:
            values["interpreter"] = self.interpreter
        if with_venv and (version := self.recipe.python.version):
            library = "Lib" if self.host.is_windows else f"lib/python{version}"
            values |= {"venv": self.venv, "site-packages": self.venv / library / "site-packages"}
        for name, template in self.recipe.vars.items():
            values |= _filled({name: template}, values)
        return values

    def _if_cpu_has(self, feature: str) -> str:
        return feature if feature in self.hardware.features else ""


def short_id(path: PurePath) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(path))).hexdigest()[:6]


def _is_sdk_version(word: str) -> bool:
    return bool(re.fullmatch(r"10\.0\.[0-9]+\.[0-9]+|8\.1", word))


def _path_of(tools: Iterable[Tool]) -> list[PurePath]:
    return [folder for tool in tools if tool.choice.on_path for folder in tool.path_folders]


def _filled(templates: Mapping[str, str], values: Values) -> dict[str, str]:
    """An entry that names something absent is left out."""
    texts = {}
    for name, template in templates.items():
        with suppress(MissingPlaceholder):
            texts[name] = fill(template, values)
    return texts
