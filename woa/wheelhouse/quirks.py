"""What one project needs to be cross-built, from patches/NAME/wheelhouse.toml."""

from dataclasses import dataclass, field

from packaging.specifiers import SpecifierSet

from woa.formats.toml import build, read_toml
from woa.system.resources import PATCHES


@dataclass(frozen=True)
class CrossSettings:
    versions: str = ""
    patches: tuple[str, ...] = ()
    meson_options: tuple[str, ...] = ()
    meson_properties: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Quirks:
    platform_headers: bool = False
    cross: tuple[CrossSettings, ...] = ()

    def for_version(self, version: str) -> CrossSettings:
        fitting = (item for item in self.cross if SpecifierSet(item.versions).contains(version))
        return next(fitting, CrossSettings())


def quirks_of(project: str) -> Quirks:
    path = PATCHES / project / "wheelhouse.toml"
    return build(Quirks, read_toml(path), path) if path.is_file() else Quirks()
