"""What a folder, a zip or a single binary holds, read once for the checks."""

from dataclasses import dataclass, field
from pathlib import Path

from woa.audit.binary import Binary, damaged_member, read_binary
from woa.audit.loading import is_manifest
from woa.audit.manifests import private_assemblies
from woa.errors import Finding, UsageError
from woa.formats.pe import Read, open_binary
from woa.formats.windows_dlls import loader_name
from woa.formats.zip.content import Content
from woa.formats.zip.layout import Member
from woa.formats.zip.parallel import visit_members
from woa.formats.zip.reader import DamagedZip, ZipReader
from woa.system.files import walk
from woa.system.links import is_link


@dataclass
class Contents:
    """Files by their relative paths, with forward slashes. `noun` says what holds them."""

    noun: str
    names: list[str] = field(default_factory=list)
    binaries: list[Binary] = field(default_factory=list)
    manifests: dict[str, bytes] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def add(self, name: str, size: int, read: Read) -> None:
        if binary := read_binary(name, size, read):
            self.binaries.append(binary)
        elif is_manifest(name, size):
            self.manifests[name] = read(0, size)
        self.names.append(name)

    def add_file(self, name: str, path: Path) -> None:
        with open_binary(path) as read:
            self.add(name, path.stat().st_size, read)


def folder_contents(folder: Path) -> Contents:
    contents, root = Contents("the folder"), folder.resolve()
    for path in sorted(walk(folder)):
        name = path.relative_to(folder).as_posix()
        if is_link(path) and not (path.exists() and path.resolve().is_relative_to(root)):
            message = f"{name} is a link to something that the folder does not hold"
            fix = "Put a copy of its target in its place, or remove it."
            contents.findings.append(Finding("outside-link", "warning", message, fix))
        elif path.is_file():
            contents.add_file(name, path)
    return contents


def zip_contents(path: Path) -> Contents:
    contents = Contents("the zip")

    def visit(_: int, member: Member) -> None:
        # Windows PowerShell writes backslashes, and Explorer takes them for folders.
        name = member.name.replace("\\", "/")
        try:
            content = Content(archive, member)
            content.check()
            if not name.endswith("/"):
                contents.add(name, member.size, content.read)
        except DamagedZip as error:
            contents.findings.append(damaged_member(error))

    with ZipReader(path) as archive:
        archive.refuse_to_unpack_too_much(archive.unpacked_size)
        visit_members(archive, visit)
    contents.names.sort()
    contents.binaries.sort(key=lambda binary: binary.name)
    contents.findings.sort(key=lambda finding: finding.message)
    return contents


def binary_contents(path: Path) -> Contents:
    """A program or a library, and the DLLs and manifests that it loads from its folder."""
    contents = Contents("its folder")
    contents.add_file(path.name, path)
    if not contents.binaries:
        raise UsageError(
            "not-auditable",
            f"{path} is not a program, a library, a zip or a wheel",
            "Name one of those, or a folder. Unpack any other archive first.",
        )
    beside = {one.name.lower(): one for one in path.parent.iterdir() if one.name != path.name}
    # The list grows, as DLLs have their own imports.
    for binary in contents.binaries:
        forwards = binary.exports.forwards if binary.exports else {}
        forwarded = [target.rpartition(".")[0] for target in forwards.values()]
        for name in [*binary.imports, *binary.delayed, *forwarded, f"{binary.name}.manifest"]:
            if (file := beside.pop(loader_name(name), None)) and file.is_file():
                contents.add_file(file.name, file)
        for manifest in [binary.manifest or b"", *contents.manifests.values()]:
            for name in private_assemblies(manifest):
                if name not in contents.names and (path.parent / name).is_file():
                    contents.add_file(name, path.parent / name)
    return contents
