"""nm: lists the symbols of objects, libraries and programs."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from woa.formats import coff
from woa.formats.coff import Coff, CoffSection, CoffSymbol, ImportStub, read_object
from woa.toolchain.binutils.command_line import BITCODE, ToolParser, objects_in, reading


class Listed(NamedTuple):
    """A symbol as nm shows it. Its letter is a capital if it is global."""

    name: str
    letter: str
    value: int = 0

    @property
    def is_undefined(self) -> bool:
        return self.letter in "Uw"


def parser() -> ToolParser:
    options = ToolParser("nm", "List the symbols of Windows objects, libraries and programs.")
    options.switch("-A", "-o", "--print-file-name")
    options.switch("-D", "--dynamic")
    options.switch("-g", "--extern-only")
    options.switch("-u", "--undefined-only")
    options.switch("-U", "--defined-only")
    options.switch("-n", "-v", "--numeric-sort")
    options.switch("-p", "--no-sort")
    options.switch("-r", "--reverse-sort")
    options.switch("--no-demangle")
    options.add_argument("-f", "--format", choices=("bsd", "posix", "just-symbols"), default="bsd")
    for name, style in (("-B", "bsd"), ("-P", "posix"), ("-j", "just-symbols")):
        options.add_argument(name, dest="format", action="store_const", const=style)
    return options


def lines(file: str, options: Namespace, compiler: str) -> Iterator[str]:
    """The listing of one file. `compiler` turns the bitcode of -flto into an object."""
    with reading(file):
        for member, data in objects_in(file):
            if options.format == "posix":
                place = f"{file}[{member}]" if member else file
            else:
                place = f"{file}:{member}" if member else file
            if not options.print_file_name and (member or len(options.files) > 1):
                yield from ("", f"{member or file}:")
            prefix = f"{place}: " if options.print_file_name else ""
            parsed = read_object(_compiled(data, compiler) if data.startswith(BITCODE) else data)
            symbols = exported(parsed) if options.dynamic else listed(parsed)
            for symbol in _chosen(list(symbols), options):
                yield prefix + _formatted(symbol, options.format)


def listed(parsed: Coff | ImportStub) -> Iterator[Listed]:
    if isinstance(parsed, ImportStub):
        yield Listed(f"__imp_{parsed.symbol}", "I")
        if parsed.is_code:
            yield Listed(parsed.symbol, "T")
        return
    base = parsed.image.base if parsed.image else 0
    for symbol in parsed.symbols():
        describes_section = symbol.storage == coff.STATIC and symbol.record[parsed.symbol.size :]
        if symbol.storage == coff.FILE or describes_section:
            continue
        start = base + parsed.sections[symbol.section - 1].address if symbol.section > 0 else 0
        yield Listed(symbol.name, _letter(parsed, symbol), start + symbol.value)


def exported(parsed: Coff | ImportStub) -> Iterator[Listed]:
    if isinstance(parsed, Coff) and parsed.image:
        for export in parsed.image.exports():
            address = parsed.image.base + export.address
            yield Listed(export.name, "D" if export.is_data else "T", address)


def _letter(parsed: Coff, symbol: CoffSymbol) -> str:
    if symbol.storage == coff.WEAK:
        default = int.from_bytes(symbol.record[parsed.symbol.size :][:4], "little")
        at = parsed.symbols_at + default * parsed.symbol.size
        return "W" if parsed.symbol_at(at).section > 0 else "w"
    if symbol.section == coff.UNDEFINED:
        return "C" if symbol.value and symbol.storage == coff.EXTERNAL else "U"
    if symbol.section < 0:
        letter = "a" if symbol.section == coff.ABSOLUTE else "n"
    else:
        letter = _section_letter(parsed.sections[symbol.section - 1])
    return letter.upper() if symbol.storage == coff.EXTERNAL else letter


def _section_letter(section: CoffSection) -> str:
    if section.is_debug:
        return "N"
    if section.name.startswith(".idata") or section.flags & coff.LINKERS:
        return "i"
    if section.flags & coff.CODE:
        return "t"
    if section.flags & coff.DATA:
        return "d" if section.flags & coff.WRITABLE else "r"
    return "b" if section.flags & coff.ZEROED else "?"


def _chosen(symbols: list[Listed], options: Namespace) -> list[Listed]:
    if options.extern_only:
        symbols = [one for one in symbols if one.letter.isupper() or one.is_undefined]
    if options.undefined_only or options.defined_only:
        symbols = [one for one in symbols if one.is_undefined == options.undefined_only]
    if options.no_sort:
        return symbols
    symbols.sort(key=lambda one: (one.name, one.value))
    if options.numeric_sort:
        symbols.sort(key=lambda one: (not one.is_undefined, one.value))
    return symbols[::-1] if options.reverse_sort else symbols


def _formatted(symbol: Listed, style: str) -> str:
    name, letter, value = symbol
    if style == "just-symbols":
        return name
    if style == "posix":
        return f"{name} {letter} {value:x} 0"
    return f"{'':16} {letter} {name}" if symbol.is_undefined else f"{value:016x} {letter} {name}"


def _compiled(bitcode: bytes, compiler: str) -> bytes:
    from woa.system.process import Command, run

    with tempfile.TemporaryDirectory(prefix="woa-nm-") as scratch:
        source, target = Path(scratch, "a.bc"), Path(scratch, "a.o")
        source.write_bytes(bitcode)
        run(Command([compiler, "-c", source, "-o", target]), capture=True)
        return target.read_bytes()
