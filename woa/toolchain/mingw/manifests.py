"""Application manifests for the linker to embed. zig's lld is built without the means to."""

import struct
from pathlib import Path
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from woa.errors import UsageError

_RT_MANIFEST = 24
_REPEATABLE = ("dependency", "file")
_DEPENDENCY = (
    '<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0"><dependency>'
    "<dependentAssembly><assemblyIdentity {}/></dependentAssembly></dependency></assembly>"
)


def merged(files: list[str], dependencies: list[str]) -> bytes:
    """One manifest from the files, and from the values of /manifestdependency."""
    texts = {file: Path(file).read_bytes() for file in files}
    texts |= {
        f"/manifestdependency:{one}": _DEPENDENCY.format(one).encode() for one in dependencies
    }
    first, *others = (_root(name, text) for name, text in texts.items())
    if not others:
        return next(iter(texts.values()))
    for root in others:
        for name, value in root.attributes.items():
            if name.startswith("xmlns:") and not first.hasAttribute(name):
                first.setAttribute(name, value)
        for part in _parts(root):
            if _outline(part) in map(_outline, _parts(first)):
                continue
            taken = [one.localName for one in _parts(first)]
            if part.localName in taken and part.localName not in _REPEATABLE:
                raise UsageError(
                    "bad-manifest",
                    f"more than one of {', '.join(files)} has <{part.localName}>",
                    "Keep that element in one of the manifests.",
                )
            first.appendChild(part)
    return b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n' + first.toxml("utf-8")


def resource_file(manifest: bytes, *, dll: bool) -> bytes:
    """A .res file with the manifest. It has no language, so one from a resource script wins."""

    def entry(kind: int, number: int, data: bytes) -> bytes:
        header = struct.pack("<II4H16x", len(data), 32, 0xFFFF, kind, 0xFFFF, number)
        return header + data + bytes(-len(data) % 4)

    return entry(0, 0, b"") + entry(_RT_MANIFEST, 2 if dll else 1, manifest)


def require_embedded(output: str, manifest: bytes, files: list[str]) -> None:
    """Take back a binary in which a resource script's manifest has displaced that of `files`."""
    if manifest not in Path(output).read_bytes():
        Path(output).unlink()
        raise UsageError(
            "bad-manifest",
            f"{output} gets one manifest from a resource script, and another from {files[0]}",
            "Keep one of the two.",
        )


def _root(name: str, text: bytes) -> minidom.Element:
    try:
        root = minidom.parseString(text).documentElement
    except (ExpatError, LookupError, ValueError) as error:
        raise UsageError("bad-manifest", f"{name} is not valid XML: {error}") from error
    if not root or root.localName != "assembly":
        raise UsageError("bad-manifest", f"{name} has no <assembly>, so it is no manifest")
    return root


def _parts(element: minidom.Element) -> list[minidom.Element]:
    return [node for node in element.childNodes if isinstance(node, minidom.Element)]


def _outline(element: minidom.Element) -> object:
    """What two elements share if they say the same."""
    text = "".join(node.data for node in element.childNodes if isinstance(node, minidom.Text))
    parts = [_outline(part) for part in _parts(element)]
    return element.localName, sorted(element.attributes.items()), text.strip(), parts
