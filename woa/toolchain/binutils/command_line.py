"""What the three tools share: GNU-style options, and the files that they are given."""

import argparse
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from woa import __version__
from woa.errors import UsageError
from woa.formats import ar
from woa.formats.pe import DamagedBinary
from woa.toolchain.mingw.ld_options import split_words

BITCODE = b"BC\xc0\xde"


class ToolParser(argparse.ArgumentParser):
    """Takes files among the options, and further arguments from @FILE."""

    def __init__(self, name: str, description: str) -> None:
        epilog = "@FILE reads further arguments from FILE."
        super().__init__(name, description=description, epilog=epilog, add_help=False)
        # libtool chooses its options by the words "GNU nm" and "GNU strip".
        version = f"woa {name} {__version__}, compatible with GNU {name}"
        self.add_argument("--help", action="help")
        self.add_argument("-V", "--version", action="version", version=version)
        self.add_argument("files", nargs="*", metavar="FILE")

    def switch(self, *names: str) -> None:
        self.add_argument(*names, action="store_true")

    def read(self, arguments: list[str]) -> argparse.Namespace:
        words = []
        for word in arguments:
            if word.startswith("@") and Path(word[1:]).is_file():
                words += split_words(Path(word[1:]).read_text("utf-8-sig", "surrogateescape"))
            else:
                words.append(word)
        options = self.parse_intermixed_args(words)
        if not options.files:
            self.error("no file was given")
        return options

    def error(self, message: str) -> NoReturn:
        fix = f"--help lists what woa's {self.prog} can do. For more, use llvm-{self.prog}."
        raise UsageError("bad-option", message, fix)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns damage into an error that names the file."""
    try:
        yield
    except DamagedBinary as error:
        raise UsageError("damaged-binary", f"{name}: {error}") from error
    except struct.error as error:
        raise UsageError("damaged-binary", f"{name}: it is cut short, or no binary") from error


def objects_in(file: str) -> Iterator[tuple[str, bytes]]:
    """An archive's members by name, or else the file itself with no name."""
    data = Path(file).read_bytes()
    if data.startswith((ar.MARK, ar.THIN_MARK)):
        yield from ar.members(data, Path(file).parent)
    else:
        yield "", data
