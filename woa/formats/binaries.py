"""Tells by content alone whether a file is a binary, and for which machines."""

import struct
from pathlib import Path

from woa.formats import ar
from woa.formats.pe import DamagedBinary, Image, Read, machine_name

# The machines whose code a Python of each platform can load. ARM64EC code loads into x64
# processes, but only on Arm, so it suits neither tag.
LOADABLE = {
    "win_arm64": {"arm64", "arm64x", "any"},
    "win_amd64": {"x64", "any"},
    "win32": {"x86", "any"},
}
OTHER_FORMATS = {"ELF", "Mach-O"}
_OTHER_SYSTEMS = {b"\x7fELF": "ELF", b"\xcf\xfa\xed\xfe": "Mach-O", b"\xce\xfa\xed\xfe": "Mach-O"}
_PLATFORMS = {
    **dict.fromkeys(("arm64", "arm64x", "arm64ec"), "windows-arm64"),
    "x64": "windows-x64",
    "any": "windows",
    "ELF": "linux",
    "Mach-O": "macos",
}
_ELF_PLATFORMS = {b"\x3e\0": "linux-x64", b"\xb7\0": "linux-arm64"}
_UNIVERSAL = b"\xca\xfe\xba\xbe"
_MOST_LIBRARY_MEMBERS = 1_000_000
_LARGEST_INDEX = 16 << 20


def identify(read: Read) -> tuple[set[str], Image | None]:
    """A file's machines, none if it is no binary, and its image if it is a PE.

    A binary for another system has its format, one of OTHER_FORMATS, in place of a machine.
    """
    start = read(0, 8)
    if start == ar.MARK:
        return _library_machines(read), None
    if system := _other_system(start):
        return {system}, None
    image = Image.find(read) if start.startswith(b"MZ") else None
    return {image.machine()} if image else set(), image


def platforms_of(path: Path) -> set[str]:
    """The hosts that a file on disk is a binary for, such as "linux-x64"; none if it is no binary.

    Where it does not tell the processor, or runs on any, that is only the system: "linux".
    """
    with path.open("rb") as file:

        def read(offset: int, size: int) -> bytes:
            file.seek(offset)
            return file.read(size)

        start = read(0, 20)
        machines, _ = identify(read)
    if path.suffix.lower() in (".o", ".obj") and not machines:
        machines = {machine_name(int.from_bytes(start[:2], "little"))} & _PLATFORMS.keys()
    if start.startswith(b"\x7fELF"):
        return {_ELF_PLATFORMS.get(start[18:20], "linux")}
    return {_PLATFORMS.get(machine, f"windows-{machine}") for machine in machines}


def unsuited(machines: set[str], platform: str) -> str:
    """Those of the machines that do not suit a platform tag, as text."""
    return " and ".join(sorted(machines - LOADABLE.get(platform, {"any"})))


def _other_system(start: bytes) -> str | None:
    # A Java class starts alike, and then gives a version of 45 or more in place of a count.
    if start.startswith(_UNIVERSAL) and 0 < int.from_bytes(start[4:8]) < 45:
        return "Mach-O"
    return _OTHER_SYSTEMS.get(start[:4])


def _library_machines(read: Read) -> set[str]:
    imports: set[str] = set()
    objects: set[str] = set()
    at, last_indexed = len(ar.MARK), 0
    for _ in range(_MOST_LIBRARY_MEMBERS):
        header = read(at, ar.HEADER.size + 20)
        if not header and at > last_indexed:
            return _merge_hybrids(imports, objects)
        if len(header) < ar.HEADER.size:
            raise DamagedBinary("it is cut short")
        name, size, mark = ar.HEADER.unpack_from(header)
        if mark != b"`\n" or not size.strip().isdigit():
            raise DamagedBinary("the header of one of its members is damaged")
        start = header[ar.HEADER.size :][: int(size)]
        if at == len(ar.MARK) and name.strip() == b"/":
            last_indexed = _last_indexed(read, at + ar.HEADER.size, int(size))
        if not read(at + ar.HEADER.size + int(size) - 1, 1):
            raise DamagedBinary("it is cut short")
        if name.strip() not in ar.INDEXES and len(start) == 20:
            code, signature, version, late_code = struct.unpack_from("<4H", start)
            if system := _other_system(start):
                objects.add(system)
            elif (code, signature) == (0, 0xFFFF):
                # Version 0 is an import; later ones are big objects and link-time code.
                (objects if version else imports).add(machine_name(late_code))
            elif not machine_name(code).startswith("machine"):
                objects.add(machine_name(code))
        at += ar.HEADER.size + int(size) + int(size) % 2
    raise DamagedBinary(f"it has more than {_MOST_LIBRARY_MEMBERS:,} members")


def _last_indexed(read: Read, index: int, size: int) -> int:
    """Where the last member that an archive's index names begins."""
    count = int.from_bytes(read(index, 4))
    offsets = read(index + 4, min(4 * count, size, _LARGEST_INDEX))
    return int(max(struct.unpack_from(f">{len(offsets) // 4}I", offsets), default=0))


def _merge_hybrids(imports: set[str], objects: set[str]) -> set[str]:
    machines = (imports | objects) - {machine_name(0)}
    if "arm64ec" not in machines:
        return machines
    # An ARM64EC import library describes its DLL in ARM64 objects, and may hold x64 code.
    native = "arm64" in (imports or objects)
    return machines - {"arm64", "arm64ec", "x64"} | {"arm64x" if native else "arm64ec"}
