"""What each `{name}` in a recipe stands for on one host."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from woa.errors import UsageError
from woa.recipes.hardware import Hardware
from woa.recipes.templates import MissingPlaceholder, Value, Values, fill, within_limit
from woa.recipes.toolset import Toolset
from woa.system.cpu import FEATURES


@dataclass(frozen=True)
class Placeholders:
    """Fills in a recipe's templates. `extra` are the values that its builder adds."""

    toolset: Toolset
    hardware: Hardware
    extra: Values

    def text(self, template: str) -> str:
        try:
            return fill(template, self._all_values)
        except MissingPlaceholder as error:
            raise UsageError(
                "bad-recipe",
                f"{self.toolset.workspace.file}: {template!r} needs {{{error.args[0]}}}, "
                f"which this recipe does not have on {self.toolset.host.name}",
                "Give that tool or source this host, or use the placeholder only under [env].",
            ) from error

    def words(self, templates: Iterable[str]) -> list[str]:
        """A command's arguments. One that its placeholders leave empty is left out."""
        words, size = [], 0
        for template in templates:
            if (word := self.text(template)) or not template:
                words.append(word)
                size = within_limit(size + len(word))
        return words

    def variables(
        self, templates: Mapping[str, str], only_tools: Collection[str] | None = None
    ) -> dict[str, str]:
        """Environment variables. One that names something absent is left out.

        With `only_tools`, the other tools and the venv count as absent.
        """
        values = self._all_values if only_tools is None else self._values(only_tools)
        return _filled(templates, values)

    @cached_property
    def _all_values(self) -> Values:
        return self._values()

    def _values(self, only_tools: Collection[str] | None = None) -> Values:
        toolset, workspace, host = self.toolset, self.toolset.workspace, self.toolset.host
        values: dict[str, Value] = dict(self.extra)
        for name, tool in toolset.tools.items():
            if only_tools is None or name in only_tools:
                values[name] = tool.root
        values |= {
            "home": host.home.root,
            "work": workspace.root,
            "tree": workspace.tree,
            **{f"source.{name}": workspace.tree_of(name) for name in workspace.sources},
            "temp": host.home.temp,
            "wheels": workspace.packaged,
            "jobs": str(self.hardware.jobs),
            "compute-capabilities": lambda: self.hardware.capabilities,
            **{name: partial(self._if_cpu_has, name) for name in FEATURES},
        }
        if toolset.vc:
            values["vc"] = toolset.vc
        if only_tools is None:
            values["interpreter"] = workspace.interpreter
            if version := workspace.recipe.python.version:
                values["venv"] = workspace.venv.root
                values["site-packages"] = workspace.venv.site_packages(version)
        size = 0
        for name, template in workspace.recipe.vars.items():
            with suppress(MissingPlaceholder):
                text = values[name] = fill(template, values)
                size = within_limit(size + len(text))
        return values

    def _if_cpu_has(self, feature: str) -> str:
        return feature if feature in self.hardware.features else ""


def _filled(templates: Mapping[str, str], values: Values) -> dict[str, str]:
    texts, size = {}, 0
    for name, template in templates.items():
        with suppress(MissingPlaceholder):
            texts[name] = fill(template, values)
            size = within_limit(size + len(texts[name]))
    return texts
