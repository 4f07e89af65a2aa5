"""Says whether a wheel will install and import on Windows, with every problem in one pass."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.tags import parse_tag
from packaging.utils import canonicalize_name, canonicalize_version

from woa.audit.binary import Binary, damaged_member, read_binary
from woa.audit.loading import is_manifest
from woa.audit.names import name_findings
from woa.audit.suppliers import Suppliers
from woa.audit.wheel_binaries import BinaryCheck
from woa.errors import Finding
from woa.formats.zip.content import Content
from woa.formats.zip.layout import Member
from woa.formats.zip.parallel import visit_members
from woa.formats.zip.reader import DamagedZip
from woa.wheels.metadata import REQUIRES, Headers, how_to_drop
from woa.wheels.record import MemberHashes, record_findings
from woa.wheels.wheel import Wheel

_REPACK = "Build the wheel again with its build backend, or download it again."


def audit_wheel(
    wheel: Path,
    external_dlls: Sequence[str] = (),
    others: Sequence[Path] = (),
    *,
    excuse_optional: bool = False,
) -> list[Finding]:
    """Every problem of a wheel, errors first. A file that is no wheel at all raises UsageError.

    `external_dlls` are patterns for DLLs that the user's machine is to have, such as CUDA's.
    Those of the `others` that the wheel requires may supply its DLLs. With `excuse_optional`, a
    module that the wheel's code does without may lack a DLL. A build does not excuse that, as the
    module was meant to work.
    """

    def names() -> Iterator[str]:
        return (member.name for member in opened)

    with Wheel(wheel) as opened:
        findings = [*_metadata_findings(opened), *name_findings(names, in_wheel=True)]
        contents = _Inspection(opened)
        visit_members(opened, contents.visit)
        binaries = sorted(contents.binaries, key=lambda binary: binary.name)
        check = BinaryCheck(opened, external_dlls, Suppliers(opened, others), excuse_optional)
        findings += check.findings(binaries, contents.manifests)
        findings += sorted(contents.findings, key=lambda finding: (finding.id, finding.message))
        findings += record_findings(opened, contents.hashes)
    return sorted(dict.fromkeys(findings), key=lambda finding: finding.severity)


def _metadata_findings(wheel: Wheel) -> Iterator[Finding]:
    folders = wheel.info_folders
    if len(folders) > 1 or not wheel.is_own(folders[0]):
        message = f"the wheel needs one .dist-info folder, named for {wheel.project}, but has"
        yield Finding("metadata", "error", f"{message} {', '.join(folders)}", _REPACK)
    for name, check in (("WHEEL", _tag_findings), ("METADATA", _project_findings)):
        if wheel.info_member(name) is None:
            yield Finding("metadata", "error", f"{wheel.info_folder}/{name} is missing", _REPACK)
            continue
        try:
            data = wheel.info(name)
        except DamagedZip as error:
            yield damaged_member(error)
            continue
        if not _is_plain_utf8(data):
            yield Finding("metadata", "error", f"{name} is not UTF-8 without a BOM", _REPACK)
        yield from check(wheel, Headers(data))


def _is_plain_utf8(data: bytes) -> bool:
    try:
        return not data.decode().startswith("\ufeff")
    except UnicodeDecodeError:
        return False


def _tag_findings(wheel: Wheel, headers: Headers) -> Iterator[Finding]:
    if (version := headers.value("Wheel-Version")).partition(".")[0] != "1":
        message = f"WHEEL gives Wheel-Version '{version}', and pip installs only 1.x"
        yield Finding("metadata", "error", message, _REPACK)
    lines = headers.values("Tag")
    try:
        # A set of tags multiplies out, so a line that no file name could hold is not expanded.
        agree = all(len(line) < 255 and parse_tag(line) <= wheel.tags for line in lines)
        agree = agree and {tag for line in lines for tag in parse_tag(line)} == wheel.tags
    except ValueError:
        agree = False
    if not agree:
        yield Finding(
            "tag-mismatch",
            "error",
            f"the file name says {', '.join(sorted(map(str, wheel.tags)))}, "
            f"but WHEEL says {', '.join(lines) or 'nothing'}",
            "Give the file its old name back. To change the platform after that:\n"
            "woa wheel fix WHEEL -o DIR --platform TAG",
        )


def _project_findings(wheel: Wheel, headers: Headers) -> Iterator[Finding]:
    name, version = headers.value("Name"), headers.value("Version")
    expected = (wheel.project, canonicalize_version(wheel.version))
    if (canonicalize_name(name), canonicalize_version(version)) != expected:
        message = f"the file name says {wheel.project} {wheel.version}, but METADATA says"
        yield Finding("metadata", "error", f"{message} '{name}' '{version}'", _REPACK)
    for line in headers.values(REQUIRES):
        try:
            Requirement(line)
        except InvalidRequirement:
            fix = how_to_drop(wheel.path, line)
            yield Finding("metadata", "error", f"pip will reject the requirement '{line}'", fix)


class _Inspection:
    """Unpacks each member once, for its hash and to see whether it is a binary."""

    def __init__(self, wheel: Wheel) -> None:
        self.findings: list[Finding] = []
        self.binaries: list[Binary] = []
        self.manifests: dict[str, bytes] = {}
        self.hashes = MemberHashes(wheel)
        self._wheel = wheel

    def visit(self, number: int, member: Member) -> None:
        try:
            content = Content(self._wheel, member)
            self.hashes.add(number, content)
            if binary := read_binary(member.name, member.size, content.read):
                self.binaries.append(binary)
            elif is_manifest(member.name, member.size):
                self.manifests[member.name] = content.read(0, member.size)
        except DamagedZip as error:
            self.findings.append(damaged_member(error))
