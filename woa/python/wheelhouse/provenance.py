"""What each wheel that woa has built was made from, kept under the wheel's hash."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from woa.formats.stored import read_stored, write_stored
from woa.python.build.delivery import provenance_file
from woa.python.build.quirks import Settings, settings_for
from woa.python.resolve.hashes import digests_of
from woa.python.wheel_context import WheelContext
from woa.system.files import sha256_of, walk


@dataclass(frozen=True)
class Provenance:
    """The hashes of its source archive, and a digest of what the user added to the build."""

    source: list[str]
    options: str


def record(context: WheelContext, wheel: Path, archive: Path, name: str, version: str) -> None:
    made = Provenance(digests_of(archive), options_digest(context, name, version))
    write_stored(provenance_file(context.host.home, wheel), asdict(made))


def provenance_of(context: WheelContext, wheel: Path) -> Provenance | None:
    stored = read_stored(provenance_file(context.host.home, wheel)) if wheel.is_file() else {}
    return Provenance(stored["source"], stored["options"]) if "options" in stored else None


def options_digest(context: WheelContext, name: str, version: str) -> str:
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
