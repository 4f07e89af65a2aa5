"""What the command line adds to a recipe."""

from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.recipes.names import Profile


@dataclass(frozen=True)
class Options:
    """The options of one run. Paths are absolute, in the host's flavour."""

    source: PurePath | None = None
    out: PurePath | None = None
    jobs: int | None = None
    pins: Path | None = None
    require_pins: bool = False
    find_links: tuple[PurePath, ...] = ()
    offline: bool = False
    flags: tuple[str, ...] = ()
    profile: Profile | None = None
    for_tests: bool = False  # The command is `woa test`, which has a default profile of its own.
    disk_cache: PurePath | None = None
    remote_cache: str = ""
    install_visual_studio: bool = False
    is_used: bool = False  # It is built for another recipe, which needs it installed.
