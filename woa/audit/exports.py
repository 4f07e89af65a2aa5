"""What a DLL exports, kept small: one library's C++ names can take tens of megabytes."""

from array import array
from bisect import bisect_left
from collections.abc import Mapping

INIT_HOOKS = ("PyInit_", "PyModExport_")


class Exports:
    """Each symbol's 64-bit hash. Only the `forwards` and Python's `hooks` keep their names."""

    def __init__(self, symbols: Mapping[str, str]) -> None:
        self.forwards = {symbol: target for symbol, target in symbols.items() if target}
        self.hooks = [symbol for symbol in symbols if any(hook in symbol for hook in INIT_HOOKS)]
        self._hashes = array("q", sorted(map(hash, symbols)))

    def __contains__(self, symbol: str) -> bool:
        index = bisect_left(self._hashes, hash(symbol))
        return index < len(self._hashes) and self._hashes[index] == hash(symbol)
