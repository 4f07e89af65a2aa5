"""Before 0.2, the venv that served a request of `woa python` was named in request-DIGEST.json."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path, PurePath

from woa.formats.stored import read_stored
from woa.system.files import remove


def take(cache: Path, base: PurePath, requirements: Sequence[str]) -> str:
    """The name of the venv for these requirements, none of which is a file. It is given once."""
    request = json.dumps([str(base), list(requirements), [], []])
    file = cache / f"request-{hashlib.sha256(request.encode()).hexdigest()[:12]}.json"
    name = read_stored(file).get("environment", "")
    remove(file)
    return str(name)
