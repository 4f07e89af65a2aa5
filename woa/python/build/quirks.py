"""What one project needs to be built, from NAME/wheelhouse.toml in woa's patches or the user's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from woa.errors import UsageError
from woa.formats.toml import build, check_schema, read_toml
from woa.python.model import BuildOptions, ConfigSettings
from woa.system.resources import PATCHES

_SCHEMA = 1
_FILE = "wheelhouse.toml"


@dataclass(frozen=True)
class Settings:
    """A [[cross]] entry, or several that have been merged."""

    versions: str = ""
    patches: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)
    config_settings: dict[str, str | tuple[str, ...]] = field(default_factory=dict)
    meson_options: tuple[str, ...] = ()
    meson_properties: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            SpecifierSet(self.versions)
        except InvalidSpecifier as error:
            message = f"versions cannot be {self.versions!r}"
            raise UsageError("bad-value", message, 'Write it as in "==1.26.*".') from error

    def fits(self, version: str) -> bool:
        if not (self.versions and version):
            return not self.versions
        return SpecifierSet(self.versions).contains(version, prereleases=True)

    def then(self, later: "Settings") -> "Settings":
        return Settings(
            patches=self.patches + later.patches,
            requires=self.requires + later.requires,
            environment=self.environment | later.environment,
            config_settings=self.config_settings | later.config_settings,
            meson_options=self.meson_options + later.meson_options,
            meson_properties=self.meson_properties | later.meson_properties,
        )


@dataclass(frozen=True)
class Quirks:
    schema: int = _SCHEMA
    platform_headers: bool = False
    built_in: bool = True
    cross: tuple[Settings, ...] = ()

    def for_version(self, version: str) -> Settings:
        return next((item for item in self.cross if item.fits(version)), Settings())


def package_folders(patches: Path | None) -> Mapping[str, Path]:
    """The folder of each package, however its name is spelled."""
    folders = filter(Path.is_dir, sorted(patches.absolute().iterdir())) if patches else ()
    return {canonicalize_name(it.name): it for it in folders if not it.name.startswith(".")}


def quirks_of(project: str, patches: Path | None = PATCHES) -> Quirks:
    """A project's settings, with its patches' whole paths. woa's own are the default."""
    folder = package_folders(patches).get(project)
    if folder is None:
        return Quirks()
    if not (path := folder / _FILE).is_file():
        # woa's folder also has the patches of recipes.
        files = sorted(folder.iterdir()) if patches != PATCHES else []
        names = tuple(str(file) for file in files if file.suffix.lower() in (".patch", ".diff"))
        return Quirks(cross=(Settings(patches=names),))
    table = read_toml(path)
    check_schema(table, _SCHEMA, path)
    quirks = build(Quirks, table, path)
    entries = (
        replace(entry, patches=tuple(str(folder / name) for name in entry.patches))
        for entry in quirks.cross
    )
    return replace(quirks, cross=tuple(entries))


def settings_for(project: str, version: str, options: BuildOptions, *, cross: bool) -> Settings:
    """woa's settings, which are for cross builds; then the user's file; then the options."""
    users = quirks_of(project, options.patches)
    own = quirks_of(project) if cross and users.built_in else Quirks()
    given = Settings(
        environment=dict(options.environment), config_settings=_frozen(options.config_settings)
    )
    return own.for_version(version).then(users.for_version(version)).then(given)


def _frozen(settings: ConfigSettings) -> dict[str, str | tuple[str, ...]]:
    return {key: it if isinstance(it, str) else tuple(it) for key, it in settings.items()}
