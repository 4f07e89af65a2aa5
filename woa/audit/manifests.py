"""Whether Windows accepts the side-by-side manifest of a program or a DLL."""

import codecs
import re
from collections.abc import Collection, Iterator
from xml.etree import ElementTree

from woa.errors import Finding

_ROOT = re.compile(r"\{urn:schemas-microsoft-com:asm\.v\d\}assembly")
_VERSION = re.compile(r"\d+(\.\d+){3}")
_DEPENDENCIES = "{*}dependency/{*}dependentAssembly/{*}assemblyIdentity"
_LEVELS = ("asinvoker", "highestavailable", "requireadministrator")
_ARCHITECTURES = {"arm64": "arm64", "x64": "amd64", "x86": "x86"}
_ANY_ARCHITECTURE = ("*", "msil")


def manifest_findings(
    name: str, manifest: bytes, machines: set[str], files: Collection[str]
) -> Iterator[Finding]:
    """Findings on the manifest of the binary `name`. `files` are lower-case file names at hand."""

    def error(reason: str, fix: str) -> Finding:
        return Finding("bad-manifest", "error", f"the manifest of {name} {reason}", fix)

    try:
        root = _parse(manifest)
    except ElementTree.ParseError as problem:
        yield error(f"is not well-formed XML: {problem}", "Correct it, and save it as UTF-8.")
        return
    if not _ROOT.fullmatch(root.tag) or root.get("manifestVersion") != "1.0":
        start = '<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0">'
        yield error("is not an assembly manifest of version 1.0", f"Begin it with {start}.")
    for identity in root.iterfind(".//{*}assemblyIdentity"):
        if not _VERSION.fullmatch(version := identity.get("version", "0.0.0.0")):
            yield error(f"gives the version '{version}'", "Give four numbers, as in 1.0.0.0.")
    for request in root.iterfind(".//{*}requestedExecutionLevel"):
        if (level := request.get("level", "")).lower() not in _LEVELS:
            fix = "Use asInvoker, highestAvailable or requireAdministrator."
            yield error(f"asks for the execution level '{level}'", fix)
    own = {_ARCHITECTURES[machine] for machine in machines & _ARCHITECTURES.keys()}
    for identity in root.iterfind(_DEPENDENCIES):
        assembly = identity.get("name", "")
        wanted = identity.get("processorArchitecture", "*").lower()
        if own and wanted not in (*own, *_ANY_ARCHITECTURE):
            reason = f"asks for the {wanted} build of {assembly}, but the file is {min(own)}"
            yield error(reason, 'Write processorArchitecture="*".')
        is_private = not assembly.lower().startswith("microsoft.")
        if is_private and not any(file.lower() in files for file in _files_of(assembly)):
            reason = f"asks for the assembly '{assembly}', which is neither here nor Windows' own"
            yield error(reason, f"Put {assembly}.manifest and its files beside it.")


def private_assemblies(manifest: bytes) -> Iterator[str]:
    """The relative paths at which Windows looks for the assemblies that a manifest asks for."""
    try:
        identities = _parse(manifest).findall(_DEPENDENCIES)
    except ElementTree.ParseError:
        return
    for assembly in (identity.get("name", "") for identity in identities):
        for file in _files_of(assembly) if re.fullmatch(r"\w[\w .-]*", assembly) else ():
            yield from (file, f"{assembly}/{file}")


def _files_of(assembly: str) -> tuple[str, str]:
    return f"{assembly}.manifest", f"{assembly}.dll"


def _parse(manifest: bytes) -> ElementTree.Element:
    # Some resource tools pad a manifest with zeros.
    data = manifest.rstrip(b"\0")
    if manifest.startswith(codecs.BOM_UTF16_LE):
        data += bytes(len(data) % 2)
    try:
        return ElementTree.fromstring(data)
    except (LookupError, ValueError) as error:
        raise ElementTree.ParseError(str(error)) from error
