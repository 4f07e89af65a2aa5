"""objdump: shows the format, DLLs, exports, sections and symbols of Windows binaries."""

from argparse import Namespace
from collections.abc import Iterator

from woa.formats import coff
from woa.formats.coff import Coff, CoffSection, ImportStub, read_object
from woa.formats.pe import Image
from woa.toolchain.binutils.command_line import ToolParser, objects_in, reading

# GNU's names for each machine's format and architecture.
_GNU_NAMES = {
    "arm64": ("aarch64-little", "aarch64"),
    "x64": ("x86-64", "i386:x86-64"),
    "x86": ("i386", "i386"),
}
# libtool 2.4 links a DLL only to libraries of three formats, and ARM64 is not among them.
_FOR_LIBTOOL = "libtool 2.4 may take this for: file format pe-arm-wince"
_VIEWS = ("file_headers", "private_headers", "section_headers", "syms", "full_contents")


def parser() -> ToolParser:
    options = ToolParser("objdump", "Describe Windows binaries. This cannot disassemble.")
    options.switch("-f", "--file-headers")
    options.switch("-p", "--private-headers")
    options.switch("-h", "--section-headers", "--headers")
    options.switch("-t", "--syms")
    options.switch("-x", "--all-headers")
    options.switch("-s", "--full-contents")
    options.switch("-w", "--wide")
    options.add_argument("-j", "--section", action="append", metavar="NAME")
    return options


def lines(file: str, options: Namespace) -> Iterator[str]:
    views = {view for view in _VIEWS if getattr(options, view)}
    views |= set(_VIEWS[:-1] if options.all_headers else ())
    if not views:
        parser().error("one of -f, -p, -h, -t, -x and -s is needed")
    with reading(file):
        for number, (member, data) in enumerate(objects_in(file)):
            if member and not number:
                yield f"In archive {file}:"
            yield from _described(member or file, read_object(data), views, options.section)


def _described(
    name: str, parsed: Coff | ImportStub, views: set[str], only: list[str] | None
) -> Iterator[str]:
    image = parsed.image if isinstance(parsed, Coff) else None
    form, architecture = _GNU_NAMES.get(parsed.machine, (parsed.machine, parsed.machine))
    yield from ("", f"{name}:     file format {'pei' if image else 'pe'}-{form}")
    if "file_headers" in views:
        yield f"architecture: {architecture}"
        if parsed.machine == "arm64":
            yield _FOR_LIBTOOL
    if isinstance(parsed, ImportStub):
        return
    sections = [one for one in enumerate(parsed.sections) if not only or one[1].name in only]
    if image and "private_headers" in views:
        yield from _tables(image)
    if "section_headers" in views:
        yield from ("", "Sections:", "Idx Name          Size      VMA               File off")
        for number, section in sections:
            size = section.memory_size if image else section.size
            place = f"{_address(parsed, section):016x}  {section.offset:08x}"
            yield f"{number:3} {section.name:13} {size:08x}  {place}"
    if "syms" in views:
        yield from _symbols(parsed)
    if "full_contents" in views:
        for _, section in sections:
            yield from _hex_dump(parsed, section)


def _tables(image: Image) -> Iterator[str]:
    yield from ("", f"ImageBase\t\t{image.base:016x}", "", "The Import Tables:")
    for dll, symbols in image.imported_symbols():
        yield from ("", f"\tDLL Name: {dll}")
        yield from (f"\t\t{symbol}" for symbol in symbols)
    if delayed := image.delayed_imports():
        yield from ("", "Delay-loaded:", *(f"\t{dll}" for dll in delayed))
    if exports := image.exports():
        yield from ("", "[Ordinal/Name Pointer] Table")
        yield from (f"\t[{number:4}] {export.name}" for number, export in enumerate(exports))


def _symbols(parsed: Coff) -> Iterator[str]:
    yield from ("", "SYMBOL TABLE:")
    number = 0
    for symbol in parsed.symbols():
        if symbol.storage != coff.FILE:
            place = f"(sec {symbol.section:2})(scl {symbol.storage:3}) 0x{symbol.value:016x}"
            yield f"[{number:3}]{place} {symbol.name}"
        number += len(symbol.record) // parsed.symbol.size


def _hex_dump(parsed: Coff, section: CoffSection) -> Iterator[str]:
    data = parsed.contents(section)[: section.memory_size if parsed.image else None]
    if data:
        yield f"Contents of section {section.name}:"
    for at in range(0, len(data), 16):
        row = data[at : at + 16]
        text = "".join(chr(byte) if 32 <= byte < 127 else "." for byte in row)
        yield f" {_address(parsed, section) + at:04x} {row.hex(' ', -4):35}  {text}"


def _address(parsed: Coff, section: CoffSection) -> int:
    return section.address + (parsed.image.base if parsed.image else 0)
