"""The first release kept no record of an output folder, but a copy of what it had put there."""

from pathlib import Path, PurePath

from woa.formats.stored import read_stored
from woa.system.files import remove, sha256_of, walk

_COPY = "installed"


def read(workspace: PurePath) -> dict[str, list[str]]:
    """The hash of each delivered file, by its name in the output folder."""
    prefix = Path(workspace, _COPY, "woa")
    files = filter(Path.is_file, walk(prefix) if prefix.is_dir() else ())
    return {path.relative_to(prefix).as_posix(): [sha256_of(path)] for path in files}


def delete(workspace: PurePath) -> None:
    remove(Path(workspace, _COPY))


def wheel_hashes(wheel: Path) -> list[str]:
    """The hash of a delivered wheel, which only its manifest had."""
    noted = read_stored(wheel.with_suffix(".manifest.json")).get("wheel")
    return [noted.get("sha256", "")] if isinstance(noted, dict) else []
