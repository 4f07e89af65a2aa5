"""What each wheel that woa has built was made from, kept under the wheel's hash."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from woa.system.files import sha256_of, walk, write_file
from woa.wheelhouse.context import Context
from woa.wheelhouse.hashes import digests_of
from woa.wheelhouse.quirks import Settings, settings_for

_SCHEMA = 1


@dataclass(frozen=True)
class Provenance:
    """The hashes of its source archive, and a digest of what the user added to the build."""

    source: list[str]
    options: str


def record(context: Context, wheel: Path, archive: Path, name: str, version: str) -> None:
    made = Provenance(digests_of(archive), options_digest(context, name, version))
    write_file(_path(context, wheel), json.dumps({"schema": _SCHEMA, **asdict(made)}))


def provenance_of(context: Context, wheel: Path) -> Provenance | None:
    with suppress(OSError, ValueError, KeyError):
        stored = json.loads(_path(context, wheel).read_bytes())
        if stored["schema"] == _SCHEMA:
            return Provenance(stored["source"], stored["options"])
    return None


def options_digest(context: Context, name: str, version: str) -> str:
    """Empty if the user adds nothing to this package's build."""
    settings = settings_for(name, version, context.request.build, cross=False)
    if settings == Settings() and not context.libraries.prefixes:
        return ""
    files = [Path(patch) for patch in settings.patches]
    for folder in context.libraries.folders("include", "lib", "bin"):
        files += walk(folder)
    contents = [sha256_of(file) for file in files if file.is_file()]
    text = json.dumps([asdict(replace(settings, patches=())), contents], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def _path(context: Context, wheel: Path) -> Path:
    return context.home / "built" / f"{sha256_of(wheel)}.json"
