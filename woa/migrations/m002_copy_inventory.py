"""The first release kept a copied source's inventory inside the copy, and without modes."""

from pathlib import Path

from woa.formats.stored import read_stored
from woa.system.files import remove

_FILE = ".woa-copy.json"


def read(tree: Path) -> dict[str, str] | None:
    """Each file's hash by its name, if the tree has such an inventory."""
    return read_stored(tree / _FILE).get("files")


def delete(tree: Path) -> None:
    remove(tree / _FILE)
