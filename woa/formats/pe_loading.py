"""What Windows' loader demands of a program or a DLL, beyond its machine and its imports."""

from collections.abc import Iterator
from typing import NamedTuple

from woa.formats import pe
from woa.formats.pe import DamagedBinary, Image

_PAGE, _BASE_ALIGNMENT = 0x1000, 0x10000
_WIDE = {"x86": False, "arm": False, "x64": True, "arm64": True, "arm64ec": True, "arm64x": True}
_RELOCATIONS_STRIPPED, _LINKED = 0x1, 0x2
_DYNAMIC_BASE, _FORCE_INTEGRITY, _NX_COMPATIBLE = 0x40, 0x80, 0x100
_WINDOWS_SUBSYSTEMS = (2, 3)
# Drivers, UEFI programs and boot applications.
_OTHER_LOADERS = (1, 10, 11, 12, 13, 16)
_OLDEST_VERSION, _FIRST_WITH_COOKIE, _NEWEST_VERSION = (3, 10), (6, 3), (10, 0)
_COOKIE_AT, _GUARD_FLAGS_AT = 88, 144
_COOKIE_UNUSED = 0x800
# The loader puts a random cookie in the place of this value, and of no other.
_INITIAL_COOKIE = 0x2B992DDFA232
_IMPORT_ROW = 20
_MANIFESTS, _SUBTABLE = 24, 0x80000000
_LARGEST_MANIFEST = 1 << 20


class Fault(NamedTuple):
    """A reason for the loader to refuse a file, with the id and the fix of its finding."""

    id: str
    reason: str
    fix: str


def is_for_another_loader(image: Image) -> bool:
    return image.header.subsystem in _OTHER_LOADERS


def check_structure(image: Image) -> None:
    """Raise DamagedBinary unless the image can be mapped, relocated and entered."""
    header = image.header
    if not header.flags & _LINKED:
        raise DamagedBinary("its header says that linking it failed")
    if image.is_wide != _WIDE.get(image.machine(), image.is_wide):
        raise DamagedBinary("its header's format does not suit its machine")
    _check_sections(image)
    _check_relocations(image)
    address, size = image.table(pe.IMPORTS)
    if address and size > _IMPORT_ROW and not image.imports():
        raise DamagedBinary("its import table is blank")
    if header.entry:
        if not image.section_at(header.entry).flags & pe.EXECUTABLE:
            raise DamagedBinary("its entry point is not in its code")
        if not any(image.memory(header.entry, 4)):
            raise DamagedBinary("it has zeros in place of code")
    elif not (image.is_dll or image.is_dotnet):
        raise DamagedBinary("it has no entry point")


def faults(image: Image) -> Iterator[Fault]:
    """The settings for which the loader refuses an image that is whole."""
    header = image.header
    if not image.is_dll:
        yield from _subsystem_faults(image)
    if header.dll_flags & _FORCE_INTEGRITY and not image.is_signed:
        reason = "it demands a signature, and has none"
        yield Fault("bad-header", reason, "Sign it, or link it without /INTEGRITYCHECK.")
    if image.machine() in ("arm64", "arm64x"):
        yield from _arm64_faults(image)
    needs_cookie = header.entry and header.subsystem_version >= _FIRST_WITH_COOKIE
    if needs_cookie and image.is_wide and not (image.is_dotnet or _has_cookie(image)):
        yield Fault(
            "security-cookie",
            "its subsystem version is 6.3 or more, and it has no security cookie",
            "Link it with subsystem version 6.2, or with a runtime that has __security_cookie, "
            "such as woa's.",
        )


def embedded_manifest(image: Image) -> bytes | None:
    """The manifest that the loader reads: resource 1 of a program, or resource 2 of a DLL."""
    root = image.table(pe.RESOURCES)[0]
    if not root:
        return None
    offset = 0
    # The levels are the type, the id and the language.
    for wanted in (_MANIFESTS, 2 if image.is_dll else 1, None):
        named, numbered = image.at("<12xHH", root + offset)
        rows = (image.at("<II", root + offset + 16 + 8 * n) for n in range(named, named + numbered))
        offset = next((place for key, place in rows if wanted in (key, None)), 0) & ~_SUBTABLE
        if not offset:
            return None
    address, size = image.at("<II", root + offset)
    return image.memory(address, min(size, _LARGEST_MANIFEST))


def _check_sections(image: Image) -> None:
    header = image.header
    in_memory, in_file = header.section_alignment, header.file_alignment
    if in_memory.bit_count() != 1 or in_file.bit_count() != 1 or in_file > in_memory:
        raise DamagedBinary("its sections' alignment is impossible")
    if image.base % _BASE_ALIGNMENT:
        raise DamagedBinary("its base address is not a multiple of 64 KiB")
    end = header.headers_size
    for section in image.sections:
        if in_memory >= _PAGE and section.address != _aligned(end, in_memory):
            raise DamagedBinary("its sections overlap, or have a gap between them")
        end = section.address + (section.memory_size or section.file_size)
    if end > _aligned(header.image_size, in_memory):
        raise DamagedBinary("its sections end beyond the size that its header gives")


def _check_relocations(image: Image) -> None:
    address, size = image.table(pe.RELOCATIONS)
    at = 0
    while address and at < size:
        page, length = image.at("<II", address + at)
        if page >= image.header.image_size or not 8 <= length <= size - at:
            raise DamagedBinary("its relocations are damaged")
        at += length


def _subsystem_faults(image: Image) -> Iterator[Fault]:
    subsystem, version = image.header.subsystem, image.header.subsystem_version
    if subsystem not in _WINDOWS_SUBSYSTEMS:
        reason = f"its subsystem is {subsystem}, which is neither the console nor the desktop"
        yield Fault("wrong-subsystem", reason, "Link it with the subsystem console or windows.")
    elif not _OLDEST_VERSION <= version <= _NEWEST_VERSION:
        reason = f"its subsystem version is {version[0]}.{version[1]}, which no Windows has"
        fix = "Link it with a subsystem version of 6.2 to 10.0. Windows 11 is 10.0 too."
        yield Fault("wrong-subsystem", reason, fix)


def _arm64_faults(image: Image) -> Iterator[Fault]:
    header = image.header
    # Code may need no relocations, but these two tables hold absolute addresses.
    has_addresses = image.table(pe.THREAD_STORAGE)[0] or image.load_config("<Q", _COOKIE_AT)
    is_stripped = has_addresses and not image.table(pe.RELOCATIONS)[1]
    if is_stripped or header.flags & _RELOCATIONS_STRIPPED or not header.dll_flags & _DYNAMIC_BASE:
        yield Fault(
            "not-relocatable",
            "ARM64 needs DYNAMIC_BASE and relocations",
            "Link it without /FIXED, /DYNAMICBASE:NO or -no-pie, and keep its .reloc section.",
        )
    if not header.dll_flags & _NX_COMPATIBLE:
        yield Fault("bad-header", "ARM64 needs NX_COMPAT", "Link it without /NXCOMPAT:NO.")
    if header.section_alignment % _PAGE:
        yield Fault("bad-header", "ARM64 needs sections of whole pages", "Link it without /ALIGN.")


def _has_cookie(image: Image) -> bool:
    """Whether the loader can set the cookie, or is told that there is none, as by Go."""
    if image.load_config("<I", _GUARD_FLAGS_AT) & _COOKIE_UNUSED:
        return True
    address = image.load_config("<Q", _COOKIE_AT)
    return bool(address) and image.at("<Q", address - image.base) == (_INITIAL_COOKIE,)


def _aligned(size: int, alignment: int) -> int:
    return size + -size % alignment
