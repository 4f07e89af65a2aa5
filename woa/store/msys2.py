"""Fetches MSYS2 packages on any host, for a pacman that will have no network."""

import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from urllib.parse import quote

from woa.errors import WoaError
from woa.formats.stored import read_stored, write_stored
from woa.store.archives import folder_name
from woa.store.pins import Pin
from woa.system.advice import closest
from woa.system.home import Home
from woa.system.progress import Reporter

_LIST = "packages.json"
_MIRRORS_TRIED = 3
Package = dict[str, list[str]]


def packages_folder(home: Home, base: Pin) -> PurePath:
    return home.msys2_packages / folder_name(base)


def fetched_packages(folder: Path, names: Iterable[str]) -> list[Path] | None:
    """The files that install these, or None if they are not all here."""
    listed = read_stored(folder / _LIST)
    files = [folder / name for name in listed.get("files", [])]
    whole = set(names) <= set(listed.get("names", [])) and all(map(Path.is_file, files))
    return files if whole else None


def fetch_packages(
    base: Path, names: Sequence[str], folder: Path, offline: bool, reporter: Reporter
) -> None:
    """Download packages, and all that they need, into `folder`.

    `base` is MSYS2's own archive, which says what it has and where its repository is.
    """
    from woa.store.download import fetch

    if fetched_packages(folder, names) is not None:
        return
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        with reporter.task(f"reading {base.name}"):
            root = _unpacked(base, Path(scratch, "base"))
        servers = _servers(root)
        installed = _packages(root.glob("*/var/lib/pacman/local/*/desc"))

        def get(name: str, into: Path, sha256: str | None = None) -> Path:
            urls = [server + quote(name) for server in servers]
            fetch(urls, into / name, sha256, offline=offline, reporter=reporter)
            return into / name

        database = _unpacked(get("msys.db", Path(scratch)), Path(scratch, "db"))
        needed = _closure(names, _packages(database.glob("*/desc")), installed)
    files = [PurePath(package["FILENAME"][0]).name for package in needed]
    with reporter.task("MSYS2's packages", len(files)) as task:
        for done, (name, package) in enumerate(zip(files, needed, strict=True), 1):
            get(name, folder, package["SHA256SUM"][0])
            # pacman checks a signature that lies beside its package.
            get(f"{name}.sig", folder)
            task.update(done)
    write_stored(folder / _LIST, {"names": list(names), "files": files})


def _unpacked(archive: Path, folder: Path) -> Path:
    from woa.store.members import BadArchive
    from woa.store.unpack import unpack

    try:
        unpack(archive, folder)
    except BadArchive as problem:
        raise WoaError(
            "bad-archive",
            f"cannot unpack {archive.name}: {problem}",
            "A mirror may have sent half a file. The same command asks for it again.",
        ) from problem
    return folder


def _servers(root: Path) -> list[str]:
    lists = "".join(path.read_text("utf-8") for path in root.glob("*/etc/pacman.d/mirrorlist.msys"))
    found = re.findall(r"^Server *= *(\S+?)/?$", lists, re.MULTILINE)[:_MIRRORS_TRIED]
    if not found:
        raise WoaError(
            "bad-archive",
            "MSYS2's archive names no repository",
            "Pin an msys2-base archive, or take msys2 out of your pins.",
        )
    return [url.replace("$arch", "x86_64").replace("$repo", "msys") + "/" for url in found]


def _packages(descriptions: Iterable[Path]) -> dict[str, Package]:
    """The packages by name, and by each name that one provides."""
    packages: dict[str, Package] = {}
    for path in sorted(descriptions):
        blocks = (block.split("\n") for block in path.read_text("utf-8").strip().split("\n\n"))
        package = {title.strip("%"): values for title, *values in blocks}
        packages[package["NAME"][0]] = package
        for alias in package.get("PROVIDES", []):
            packages.setdefault(_name(alias), package)
    return packages


def _closure(
    names: Sequence[str], offered: dict[str, Package], installed: dict[str, Package]
) -> list[Package]:
    """What installs `names`, and upgrades the base system to go with them."""
    needed: dict[str, Package] = {}
    queue = [*names, *sorted({package["NAME"][0] for package in installed.values()})]
    for wanted in queue:
        name = _name(wanted)
        have, package = installed.get(name), offered.get(name)
        # Another package may provide the name here. If that is out of date, its own turn comes.
        if have and (not package or have["NAME"] != package["NAME"]):
            continue
        if have and package and have["VERSION"] == package["VERSION"]:
            continue
        if package is None:
            near = closest(name, list(offered))
            raise WoaError(
                "unknown-package",
                f"MSYS2 has no package {name}",
                f"Did you mean {near}?"
                if near
                else "Name packages of the msys repository, not mingw-w64 ones.",
            )
        if package["NAME"][0] not in needed:
            needed[package["NAME"][0]] = package
            queue += package.get("DEPENDS", [])
    return list(needed.values())


def _name(dependency: str) -> str:
    return re.split("[<=>]", dependency)[0]
