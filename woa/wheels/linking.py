"""What the binaries in a wheel import, and linking an extension to the stable ABI."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from woa.errors import WoaError
from woa.formats.pe import exports_of
from woa.formats.zip.content import Content
from woa.wheels.wheel import Wheel

BINARIES = (".pyd", ".dll", ".exe", ".so")
_FOR_LINKING = (".a", ".lib", ".o", ".obj")


def binaries_in(wheel: Path) -> list[str]:
    with Wheel(wheel) as opened:
        return [member.name for member in opened if member.name.lower().endswith(BINARIES)]


def has_compiled_code(wheel: Path) -> bool:
    with Wheel(wheel) as opened:
        return any(member.name.lower().endswith(BINARIES + _FOR_LINKING) for member in opened)


def imported_dlls(wheel: Path) -> set[str]:
    """Their names, in lower case."""
    return {entry.dll.decode().lower() for entry in _imports_in(wheel)}


def unstable_imports(wheel: Path, dll: str, stable_dll: Path) -> list[str]:
    """What the wheel takes from `dll`, one version's, that the stable ABI's DLL does not offer."""
    stable = {export.name for export in exports_of(stable_dll)}
    entries = (entry for entry in _imports_in(wheel) if entry.dll.decode().lower() == dll)
    return sorted({item.name.decode() for entry in entries for item in entry.imports} - stable)


def linked_to_stable_abi(binary: bytes, dll: str, stable_dll: str) -> bytes:
    """The binary, importing from `stable_dll` what it imported from `dll`.

    Only a finished wheel says, for every backend, whether the project uses the stable ABI. The
    functions have the same names in both DLLs, so the link differs in nothing but this name.
    """
    data = bytearray(binary)
    for offset, entry in _imports(binary):
        if entry.dll.decode().lower() == dll:
            data[offset : offset + len(dll)] = stable_dll.encode().ljust(len(dll), b"\0")
    return bytes(data)


def _imports_in(wheel: Path) -> Iterator[Any]:
    with Wheel(wheel) as opened:
        for member in opened:
            if member.name.lower().endswith(BINARIES):
                binary = b"".join(Content(opened, member).pieces())
                yield from (entry for _, entry in _imports(binary))


def _imports(binary: bytes) -> list[tuple[int, Any]]:
    """Each DLL of the import table, after the place of its name in the file."""
    import pefile  # type: ignore[import-untyped]

    if not binary.startswith(b"MZ"):
        return []
    try:
        image = pefile.PE(data=binary, fast_load=True)
    except pefile.PEFormatError as error:
        raise WoaError("audit-failed", f"the build gave a damaged binary: {error}") from error
    image.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]])
    entries = getattr(image, "DIRECTORY_ENTRY_IMPORT", [])
    return [(image.get_offset_from_rva(entry.struct.Name), entry) for entry in entries]
