"""What a wheel's build depends on, beside its source and its requirements."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from woa.engine.delivery.files import FolderRecord
from woa.engine.inputs import content_of
from woa.formats.ninja import description_files
from woa.python.build.source_build import SourceBuild
from woa.python.wheel_context import WheelContext
from woa.sources.tree import state_of
from woa.system.home import Home
from woa.system.resources import PACKAGE, PATCHES, TOOLCHAINS
from woa.toolchain.header_log import paths_in

# The shell's own, which differ from one command to the next.
_VOLATILE = ("_", "OLDPWD", "PWD", "SHLVL")
_NO_FILES = ("/dev/", "/proc/", "/sys/")


def left_out_of_copies(home: Home, out: Path) -> list[Path]:
    """What woa itself has put in a project's folder."""
    return [Path(home.root), *out.glob("*.whl"), *FolderRecord(home, out).paths]


def inherited() -> list[object]:
    """What every build takes over: the variables, and woa's own code."""
    variables = {name: value for name, value in os.environ.items() if name not in _VOLATILE}
    return [variables, state_of([PACKAGE, PATCHES, TOOLCHAINS])]


def settings_of(build: SourceBuild, context: WheelContext) -> list[object]:
    files = [*map(Path, build.settings.patches), *build.libraries.prefixes]
    if root := context.request.python_root:
        files += [*root.glob("[Ii]nclude"), *root.glob("*.dll"), *root.glob("tools/include")]
    pins = [pin for pin in context.pins if pin.name.startswith(("zig", "python"))]
    return [
        [context.target.full_version, context.request.python_root, build.log],
        [asdict(build.settings), build.distutils_settings],
        content_of(files, build.work / "records/contents.json"),
        [[str(pin), pin.sha256] for pin in pins],
        inherited(),
    ]


def observed_reads(build: SourceBuild, home: Home) -> set[str]:
    """The paths beyond WOA_HOME that the build was seen to read."""
    paths = set(map(str, description_files(build.work / "b"))) | paths_in(build.read_log)
    return set(_outside(filter(os.path.isabs, paths), [Path(home.root), PACKAGE]))


def _outside(paths: Iterable[str], folders: list[Path]) -> Iterable[str]:
    names = {name(folder) + os.sep for folder in folders for name in (str, os.path.realpath)}
    starts = (*_NO_FILES, *map(os.path.normcase, names))
    return (
        it for it in map(os.path.normpath, paths) if not os.path.normcase(it).startswith(starts)
    )
