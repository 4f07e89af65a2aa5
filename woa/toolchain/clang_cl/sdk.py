"""Microsoft's headers and libraries: Visual Studio's, or those in a folder that the user names."""

import json
from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.errors import UsageError
from woa.system.versions import version_folders
from woa.toolchain.targets import Target

_LAYOUTS = (
    "Name the folder that 'xwin splat' wrote (it holds crt and sdk), or one with copies of "
    "VC/Tools/MSVC and 'Windows Kits/10'."
)


@dataclass(frozen=True)
class Sdk:
    """Folders of headers and libraries.

    `miscased` says that windows.h or kernel32.lib is there only in another letter case.
    """

    includes: tuple[PurePath, ...]
    libraries: tuple[PurePath, ...]
    miscased: bool = False


def installed_sdk(tools: PurePath, kit: PurePath, version: str, target: Target) -> Sdk:
    """An SDK as Microsoft's installer lays it out."""
    headers, libraries = kit / "Include" / version, kit / "Lib" / version
    return Sdk(
        (tools / "include", *(headers / part for part in ("ucrt", "shared", "um", "winrt"))),
        (tools / "lib" / target.name, *(libraries / p / target.name for p in ("ucrt", "um"))),
    )


def read_sdk(root: Path, target: Target) -> Sdk:
    if not root.is_dir():
        raise UsageError("bad-sdk", f"the SDK folder {root} does not exist", _LAYOUTS)

    def need(what: str, parent: Path, *places: str) -> Path:
        if found := _find(parent, *places):
            return found
        fix = f"Add the {target.name} libraries (xwin --arch {target.cpu})."
        message = f"{root} has no {what}: looked for {' and '.join(places)} in {parent}"
        raise UsageError("bad-sdk", message, fix if what.startswith(target.name) else _LAYOUTS)

    tools = _newest(need("VC tools", root, "crt", "VC/Tools/MSVC", "VC"))
    kit = need("Windows SDK", root, "sdk", "Windows Kits/10", "kits/10")
    headers = _newest(need("SDK headers", kit, "Include"))
    libraries = need("SDK libraries", kit, "Lib")
    libraries = _find(libraries, headers.name) or _newest(libraries)
    includes = [need("VC headers", tools, "include")]
    includes += [need("SDK headers", headers, part) for part in ("ucrt", "shared", "um")]
    folders = [
        need(f"{target.name} libraries", parent, f"{part}/{target.name}", f"{part}/{target.cpu}")
        for parent, part in ((tools, "lib"), (libraries, "ucrt"), (libraries, "um"))
    ]
    exact = (includes[-1] / "windows.h").exists() and (folders[-1] / "kernel32.lib").exists()
    includes += filter(None, [_find(headers, "winrt")])
    return Sdk(tuple(includes), tuple(folders), not exact)


def case_overlay(sdk: Sdk) -> str:
    """An LLVM file system overlay in which the SDK's files answer to any letter case."""
    files = [
        {"type": "file", "name": str(path), "external-contents": str(path)}
        for folder in (*sdk.includes, *sdk.libraries)
        for path in sorted(Path(folder).rglob("*"))
        if path.is_file()
    ]
    overlay = {"version": 0, "case-sensitive": "false", "roots": files}
    return json.dumps(overlay, ensure_ascii=False)


def _newest(folder: Path) -> Path:
    """The newest version's folder, or the folder itself where xwin has left those out."""
    return next(iter(version_folders(folder)), folder)


def _find(parent: Path, *places: str) -> Path | None:
    """The first of these folders that exists, in any letter case."""
    for place in places:
        first, _, rest = place.partition("/")
        for child in sorted(parent.iterdir()):
            matches = child.name.lower() == first.lower() and child.is_dir()
            if matches and (found := _find(child, rest) if rest else child):
                return found
    return None
