"""A binary as an audit sees it, whether in a wheel, a zip or a folder."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from woa.audit.exports import Exports
from woa.errors import Finding
from woa.formats import ar, pe_loading
from woa.formats.binaries import LOADABLE, OTHER_FORMATS, identify, unsuited
from woa.formats.pe import DamagedBinary, Image, Read
from woa.formats.pe_loading import Fault
from woa.formats.windows_dlls import python_version
from woa.formats.zip.reader import DamagedZip

_MACHINE_WORDS = re.compile(r"aarch|arm|amd|x86|x64|i[36]86|win(?=32|64)|32|64|[-_]")
_LIBRARY_FOLDER = re.compile(r"^[^/]+\.data/(pure|plat)lib/")
_MOST_NAMED = 3
_LIBRARIES = (".dll", ".pyd")
_IMAGES = (".exe", *_LIBRARIES)
_PAGE, _PAGES_KEPT = 1 << 16, 32
NO_HEADER = "it has no PE header"
_REBUILD = "Build or download it again."


@dataclass(slots=True, eq=False)
class Binary:
    """A binary, and the DLLs that it needs at load or later. Its name is a relative path.

    `symbols` has what it imports from each DLL. `exports` is None unless it is a whole PE file.
    """

    name: str
    machines: set[str] = field(default_factory=set)
    imports: list[str] = field(default_factory=list)
    delayed: list[str] = field(default_factory=list)
    is_program: bool = False
    damage: str = ""
    faults: list[Fault] = field(default_factory=list)
    manifest: bytes | None = None
    symbols: dict[str, list[str]] = field(default_factory=dict)
    exports: Exports | None = None

    @property
    def folder(self) -> str:
        """Its folder once it is installed."""
        return installed_path(self.name).rpartition("/")[0]

    @property
    def file(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def is_module(self) -> bool:
        return self.name.lower().endswith(".pyd")

    @property
    def is_extension(self) -> bool:
        return self.is_module or any(map(python_version, self.imports))

    @property
    def is_plugin(self) -> bool:
        """Whether its path says that it is a DLL which is loaded only on demand."""
        return "plugin" in self.name.lower() and not (self.is_program or self.is_extension)


def installed_path(name: str) -> str:
    """A path without the wheel's folders that stand for site-packages."""
    return _LIBRARY_FOLDER.sub("", name)


def read_binary(name: str, size: int, read: Read) -> Binary | None:
    """None if the file is no binary. A damaged one keeps what could be read of it."""
    binary = Binary(name)
    try:
        binary.machines, image = identify(read)
        if image:
            if image.size() > size:
                raise DamagedBinary("it is cut short")
            _inspect(binary, Image.find(_paged(read)) or image)
        elif name.lower().endswith(_IMAGES) and not binary.machines & OTHER_FORMATS:
            is_archive = read(0, len(ar.MARK)) == ar.MARK
            raise DamagedBinary("it is a static or import library" if is_archive else NO_HEADER)
        elif name.lower().endswith(".lib") and not binary.machines:
            start = read(0, len(ar.MARK))
            if start != ar.MARK and ar.MARK.startswith(start.rstrip(b"\0")):
                raise DamagedBinary("it is blank, or cut short")
    except DamagedBinary as error:
        binary.damage = str(error)
    return binary if binary.machines or binary.damage else None


def _inspect(binary: Binary, image: Image) -> None:
    name = binary.name.lower()
    binary.is_program = not image.is_dll
    binary.imports, binary.delayed = image.imports(), image.delayed_imports()
    if pe_loading.is_for_another_loader(image) and not name.endswith(_IMAGES):
        return
    pe_loading.check_structure(image)
    binary.faults = list(pe_loading.faults(image))
    if image.is_dll and name.endswith(".exe"):
        fix = "Name it .dll, or link it as a program."
        binary.faults.append(Fault("wrong-file-type", "it is a DLL, not a program", fix))
    # .NET names its programs .dll.
    elif name.endswith(_LIBRARIES) and not (image.is_dll or image.is_dotnet):
        fix = "Name it .exe, or link it as a DLL."
        binary.faults.append(Fault("wrong-file-type", "it is a program, not a DLL", fix))
    binary.manifest = pe_loading.embedded_manifest(image)
    for dll, symbols in image.imported_symbols():
        binary.symbols.setdefault(dll, []).extend(map(sys.intern, symbols))
    binary.exports = Exports(image.importable())


def _paged(read: Read) -> Read:
    """The reader with a cache, as tables point to and fro, and going back in a zip is dear."""
    page = lru_cache(_PAGES_KEPT)(lambda number: read(number * _PAGE, _PAGE))

    def read_pages(offset: int, size: int) -> bytes:
        number, into = divmod(offset, _PAGE)
        data: bytes = page(number)[into : into + size]
        while len(data) < size and (more := page(number := number + 1)):
            data += more[: size - len(data)]
        return data

    return read_pages


def damage_findings(binaries: Iterable[Binary]) -> Iterator[Finding]:
    for binary in binaries:
        if binary.damage:
            message = f"{binary.name} is damaged: {binary.damage}"
            yield Finding("damaged-binary", "error", message, _REBUILD)


def damaged_member(error: DamagedZip) -> Finding:
    return Finding("damaged-member", "error", error.reason, _REBUILD)


def alternatives(binaries: Sequence[Binary], platform: str) -> set[Binary]:
    """Binaries for other machines among which a package chooses: t32.exe, t64.exe, t64-arm.exe.

    Where there is a platform, a mere pair does not count, as one of the two may be left over.
    """
    families: dict[str, list[Binary]] = defaultdict(list)
    for binary in binaries:
        families[_MACHINE_WORDS.sub("", binary.name.lower())].append(binary)
    wanted, fewest = (platform, 3) if platform in LOADABLE else ("win_arm64", 2)
    found: set[Binary] = set()
    for family in families.values():
        machines = {machine for one in family for machine in one.machines}
        if len(machines) >= fewest and machines & LOADABLE[wanted]:
            found.update(one for one in family if unsuited(one.machines, platform))
    if platform == "win_arm64":
        found.update(filter(_is_for_x64_guests, binaries))
    # Python imports an extension by its name, so nothing chooses for it.
    return {binary for binary in found if not binary.is_module}


def _is_for_x64_guests(binary: Binary) -> bool:
    """Whether it is the file of Microsoft's ARM64 runtime that only x64 programs load."""
    return binary.file.lower() == "vcruntime140_1.dll" and binary.machines == {"arm64ec"}


def first_few(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
