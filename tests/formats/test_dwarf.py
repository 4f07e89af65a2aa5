"""DWARF's line tables, against LLVM's reader."""

import random
import struct

import pytest

from tests.support.cache import call
from woa.formats.coff import Coff
from woa.formats.dwarf import LineTable

pytestmark = pytest.mark.slow

HEADER = "static inline int twice(volatile int n) {\n  return 2 * n;\n}\n"


def program(folder, *options):
    """A binary of two units, with jumps forwards and backwards through their lines."""
    rng = random.Random(1)
    (folder / "inc").mkdir()
    (folder / "inc/h.h").write_text(HEADER)
    for name in "ab":
        lines = [f'#include "inc/h.h"\nvolatile int {name}_sum;']
        for n in range(20):
            lines += [f"void {name}{n}(int n) {{", "for (int i = 0; i < n; i++)"]
            lines += [""] * rng.randrange(300) + [f"{name}_sum += twice(i) * {n};", "}"]
        (folder / f"{name}.c").write_text("\n".join(lines))
        target = "--target=aarch64-w64-mingw32"
        call("clang-19", target, *options, "-c", f"{name}.c", cwd=folder)
    call("lld-link-19", "-dll", "-noentry", "-debug:dwarf", "a.o", "b.o", "-out:a.dll", cwd=folder)
    coff = Coff((folder / "a.dll").read_bytes())
    (base,) = struct.unpack_from("<Q", coff.data, coff.header + 44)
    start = base + coff.sections[0].address
    sections = {s.name: coff.contents(s)[: s.memory_size] for s in coff.sections if s.is_debug}
    return sections, range(start, start + coff.sections[0].memory_size, 4)


@pytest.mark.parametrize("options", ["-gdwarf-2", "-gdwarf-4 -O2", "-gdwarf-5 -ffunction-sections"])
def test_every_instruction_has_llvms_line(options, tmp_path):
    sections, addresses = program(tmp_path, *options.split())
    llvm = ["llvm-symbolizer-19", "--no-inlines", "--functions=none", "--output-style=GNU"]
    theirs = call(*llvm, "-e", tmp_path / "a.dll", *map(hex, addresses)).splitlines()
    table = LineTable(sections)
    assert len(theirs) > 500
    for address, place in zip(addresses, theirs, strict=True):
        file, _, line = place.split()[0].rpartition(":")
        found = table.find(address)
        ours = found and (tmp_path / found[0], found[1])
        assert ours == (None if line == "0" else (tmp_path / file, int(line)))


@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_damage_raises_nothing(version, tmp_path):
    sections, addresses = program(tmp_path, version)
    rng, answers = random.Random(2), set()
    for _ in range(300):
        data = bytearray(sections[".debug_line"])
        for _ in range(3):
            data[rng.randrange(rng.choice([80, len(data)]))] = rng.choice(
                [0, 255, rng.randrange(256)]
            )
        table = LineTable({**sections, ".debug_line": bytes(data)})
        answers.add(table.find(rng.choice(addresses)) is None)
    assert answers == {True, False}
