"""Makes a DLL pass some of its exports on to another DLL, as Windows' own often do."""

import struct
from collections.abc import Collection

_PAGE = 0x1000
_READABLE_DATA = 0x40000040
_DIRECTORY_SIZE = 40


def forwarded(dll: bytes, names: Collection[str], to: str) -> bytes:
    """The 64-bit DLL with `names` forwarded to the DLL whose stem is `to`.

    A forwarder is an export whose address is that of a text within the export directory. So the
    directory's header moves to a new section with room for those. Its tables stay where they are.
    """
    image = bytearray(dll)
    header = _field(dll, 60)
    count, optional_size = struct.unpack_from("<H12xH", dll, header + 6)
    optional, table = header + 24, header + 24 + optional_size
    sections = [struct.unpack_from("<8x4I", dll, table + 40 * n) for n in range(count)]

    def offset(address: int) -> int:
        _, start, _, stored_at = max((s for s in sections if s[1] <= address), key=lambda s: s[1])
        return int(stored_at + address - start)

    def text(address: int) -> bytes:
        return dll[offset(address) : dll.index(0, offset(address))]

    old, old_size = struct.unpack_from("<II", dll, optional + 112)
    named, addresses, texts, ordinals = struct.unpack_from("<24x4I", dll, offset(old))
    new = _field(dll, optional + 56)
    directory = bytearray(dll[offset(old) : offset(old) + _DIRECTORY_SIZE])
    for n in range(named):
        name = text(_field(dll, offset(texts) + 4 * n)).decode()
        slot = offset(addresses) + 4 * struct.unpack_from("<H", dll, offset(ordinals) + 2 * n)[0]
        if name in names:
            target = f"{to}.{name}".encode()
        elif 0 <= _field(dll, slot) - old < old_size:
            target = text(_field(dll, slot))
        else:
            continue
        struct.pack_into("<I", image, slot, new + len(directory))
        directory += target + b"\0"

    image += bytes(-len(image) % _PAGE)
    stored = directory + bytes(-len(directory) % _PAGE)
    section = (b".edata", len(directory), new, len(stored), len(image), _READABLE_DATA)
    struct.pack_into("<8s4I12xI", image, table + 40 * count, *section)
    struct.pack_into("<H", image, header + 6, count + 1)
    struct.pack_into("<I", image, optional + 56, new + len(stored))
    struct.pack_into("<II", image, optional + 112, new, len(directory))
    return bytes(image + stored)


def _field(dll: bytes, offset: int) -> int:
    return int.from_bytes(dll[offset : offset + 4], "little")
