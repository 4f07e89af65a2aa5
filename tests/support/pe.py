"""The smallest Windows binaries that have a machine, imports and exports. They do not run."""

import struct

CODES = {"x86": 0x14C, "arm": 0x1C4, "x64": 0x8664, "arm64": 0xAA64}
HYBRIDS = {"arm64ec": "x64", "arm64x": "arm64"}
_TEXT, _DATA, _HEADERS = 0x1000, 0x2000, 0x200
# From the PE signature.
_FIELDS = {
    "flags": (22, "<H"),
    "magic": (24, "<H"),
    "entry": (40, "<I"),
    "base": (48, "<Q"),
    "section alignment": (56, "<I"),
    "subsystem major": (72, "<H"),
    "subsystem minor": (74, "<H"),
    "image size": (80, "<I"),
    "subsystem": (92, "<H"),
    "dll flags": (94, "<H"),
    "relocations": (176, "<Q"),
    "second section": (316, "<I"),
}


def pe_bytes(
    machine="arm64",
    imports=(),
    *,
    delayed=(),
    exports=("function",),
    data=(),
    forwards=None,
    symbol="function",
    manifest=None,
    dll=True,
    padding=b"",
):
    """`exports` names functions and `data` variables. `padding` lies before the tables.

    `symbol` is imported from each DLL; a number is an ordinal. `forwards` has a DLL.NAME for each
    of its names. The machine "any" is a .NET assembly.
    """
    code = CODES[HYBRIDS.get(machine, "x86" if machine == "any" else machine)]
    wide = code in (CODES["x64"], CODES["arm64"])
    body, tables = bytearray(padding + bytes(8)), [(0, 0)] * 16

    def put(content):
        body.extend(bytes(-len(body) % 8) + content)
        return _DATA + len(body) - len(content)

    def text(name):
        return put(name.encode() + b"\0")

    def thunks():
        entry = symbol | 1 << 63 if isinstance(symbol, int) else text("\0\0" + symbol)
        return put(struct.pack("<2Q" if wide else "<2I", entry, 0))

    def table(index, content):
        tables[index] = (put(content), len(content))

    named = [(name, _TEXT) for name in exports] + [(name, _DATA) for name in data]
    if named or forwards:
        # A forward is an address inside the export table's range.
        start = put(bytes(40))
        named = sorted(named + [(name, text(to)) for name, to in (forwards or {}).items()])
        count = len(named)
        addresses = put(struct.pack(f"<{count}I", *(address for _, address in named)))
        names = put(struct.pack(f"<{count}I", *(text(name) for name, _ in named)))
        ordinals = put(struct.pack(f"<{count}H", *range(count)))
        row = (text("test.dll"), 1, count, count, addresses, names, ordinals)
        struct.pack_into("<12x7I", body, start - _DATA, *row)
        tables[0] = (start, _DATA + len(body) - start)
    if manifest is not None:
        levels = ((24, 0x80000018), (2 if dll else 1, 0x80000030), (1033, 0x48))
        rows = [struct.pack("<14xHII", 1, *level) for level in levels]
        table(2, b"".join(rows) + struct.pack("<II8x", put(manifest), len(manifest)))
    if imports:
        rows = [struct.pack("<I8xII", thunks(), text(name), thunks()) for name in imports]
        table(1, b"".join(rows) + bytes(20))
    if delayed:
        rows = [struct.pack("<5I12x", 1, text(name), _DATA, thunks(), thunks()) for name in delayed]
        table(13, b"".join(rows) + bytes(32))
    if wide:
        metadata = 0x10000000 + put(struct.pack("<I124x", 1)) if machine in HYBRIDS else 0
        table(10, struct.pack("<I196xQ112x", 0x140, metadata))
    if machine == "any":
        table(14, struct.pack("<IHH8xI52x", 72, 2, 5, 1))
    body.extend(bytes(-len(body) % 0x200))

    image_size = _DATA + len(body) + -len(body) % 0x1000
    optional = struct.pack(
        "<H14xII" + ("Q" if wide else "4xI") + "IIH6xH6xII4xHH" + ("36xI" if wide else "20xI"),
        *(0x20B if wide else 0x10B, _TEXT, _TEXT, 0x10000000, 0x1000, 0x200, 6, 6),
        *(image_size, _HEADERS, 3, 0x140, len(tables)),
    ) + b"".join(struct.pack("<II", *entry) for entry in tables)
    headers = (
        struct.pack("<2s58xI4s", b"MZ", 64, b"PE")
        + struct.pack("<HH12xHH", code, 2, len(optional), 0x2022 if dll else 0x22)
        + optional
        + struct.pack("<8s4I12xI", b".text", 0x200, _TEXT, 0x200, _HEADERS, 0x60000020)
        + struct.pack("<8s4I12xI", b".data", len(body), _DATA, len(body), 0x400, 0xC0000040)
    )
    return headers.ljust(_HEADERS, b"\0") + b"code" * 0x80 + bytes(body)


def with_field(image, name, value):
    """A 64-bit image with another value in one of the `_FIELDS` of its headers."""
    offset, layout = _FIELDS[name]
    data = bytearray(image)
    struct.pack_into(layout, data, int.from_bytes(image[60:64], "little") + offset, value)
    return bytes(data)


def library_bytes(*machines):
    """An import library with one import for each machine."""
    codes = CODES | {"arm64ec": 0xA641}
    names = b"function\0test.dll\0"
    members = [("/", bytes(4))] + [
        ("test.dll/", struct.pack("<4H4xI2xH", 0, 0xFFFF, 0, codes[name], len(names), 4) + names)
        for name in machines
    ]
    return b"!<arch>\n" + b"".join(
        f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(content):<10}`\n".encode() + content
        for name, content in members
    )
