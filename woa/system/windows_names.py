"""The file names that Windows does not allow."""

import re

_RESERVED = re.compile(
    r'[<>:"|?*\\\x00-\x1f]'
    r"|[. ](/|\Z)"
    # A device's name stays one whatever extension follows it.
    r"|(\A|/)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|/|\Z)",
    re.IGNORECASE,
)


def is_reserved(path: str) -> bool:
    """Whether Windows refuses, or changes, any name in a relative path with forward slashes."""
    return bool(_RESERVED.search(f"/{path}/".replace("/./", "/")[1:]))
