"""Lets source spell Windows' headers and libraries in any letter case, as it can on Windows."""

import json
import os
import struct
from collections.abc import Iterable, Mapping

# Magic, version, reserved, where the strings start, entries, buckets, and the longest value.
_HEADER = struct.Struct("<4sHHIIII")
_BUCKET = struct.Struct("<III")  # the key, and the value in two parts


def header_map(headers: Mapping[str, str]) -> bytes:
    """A header map of clang's, from each name to its folder. clang ignores a key's case.

    Unlike an overlay it costs a compilation nothing to read. <sys\\types.h> is found too.
    """
    keys = {key: name for name in headers for key in (name, name.replace("/", "\\"))}
    buckets = [(0, 0, 0)] * (1 << (2 * len(keys)).bit_length())
    strings = bytearray(b"\0")
    offsets: dict[str, int] = {}

    def stored(text: str) -> int:
        if text not in offsets:
            offsets[text] = len(strings)
            strings.extend(os.fsencode(text) + b"\0")
        return offsets[text]

    for key, name in keys.items():
        slot = 13 * sum(key.lower().encode())
        while buckets[slot % len(buckets)][0]:
            slot += 1
        buckets[slot % len(buckets)] = (stored(key), stored(f"{headers[name]}/"), stored(name))
    start = _HEADER.size + _BUCKET.size * len(buckets)
    header = _HEADER.pack(b"pamh", 1, 0, start, len(keys), len(buckets), 0)
    return header + b"".join(_BUCKET.pack(*bucket) for bucket in buckets) + strings


def forwarding_header(name: str) -> str:
    """Starts the search again under the right spelling. An #include_next that ends here stops."""
    guard = f"__WOA_FORWARDING_{name.replace('.', '_')}"
    return f"#ifndef {guard}\n#define {guard}\n#include <{name}>\n#undef {guard}\n#endif\n"


def library_overlay(names: Iterable[str]) -> str:
    """An LLVM file system overlay for the folder that it lies in."""
    files = [{"type": "file", "name": name, "external-contents": name} for name in names]
    settings = {"case-sensitive": False, "overlay-relative": True, "root-relative": "overlay-dir"}
    folder = {"type": "directory", "name": ".", "contents": files}
    return json.dumps({"version": 0, **settings, "roots": [folder]})
