"""The folders that a build works in: their names, and what their file system can do."""

import os
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath

from woa.doctor.programs import answer
from woa.doctor.scope import Scope
from woa.errors import Finding, WoaError
from woa.system.files import remove
from woa.system.host import Host
from woa.system.links import link_directory
from woa.system.process import which
from woa.toolchain.export.paths import path_findings

_LONGEST_WINDOWS_PATH = 259
_LATIN1 = "en_US.ISO-8859-1"


def move_home(host: Host, folder: str = "") -> str:
    """The fix for a WOA_HOME that will not do."""
    if host.is_windows:
        folder = folder or r"C:\woa"
        return f"setx WOA_HOME {folder}; $env:WOA_HOME = '{folder}'"
    return f"export WOA_HOME={folder or '/var/tmp/woa'}"


def check(scope: Scope) -> Iterator[Finding]:
    project, host = scope.project, scope.host
    if not scope.stages:
        return
    asks = project.recipe.needs.symlinks or "--windows_enable_symlinks" in scope.flags
    symlinks = asks and scope.builds and host.is_windows
    if problem := _unwritable(host):
        yield problem
    elif scope.demands.links or symlinks or (scope.builds and project.recipe.configure.links):
        yield from _links(host, Path(host.home.root), symlinks)
        # Bazel puts bazel-bin and its kin into the tree.
        tree = Path(project.workspace.tree)
        if project.options.source and tree.is_dir() and not same_volume(tree, Path(host.home.root)):
            yield from _links(host, tree, symlinks=False)
    if host.is_windows and scope.builds:
        yield from _length(host, project.recipe.needs.path_length)
    if scope.demands.path_rules:
        home = host.home.root
        real = Path(home).resolve() if host.live else home
        for problem in path_findings(scope.demands.path_rules, home, real):
            yield replace(problem, fix=f"Choose a plainer path:\n{move_home(host)}")
    if not scope.demands.plain_paths:
        return
    users = list(filter(None, map(project.workspace.users_tree, project.workspace.sources)))
    yield from _names(
        host, host.home.root, strict=host.is_windows or len(users) < len(project.workspace.sources)
    )
    for folder in users:
        yield from _names(host, folder, strict=True)
    if host.is_windows:
        for folder in _named_to_bazel(scope):
            if not folder.is_relative_to(host.home.root):
                yield from _letters(folder, f"Use a path of plain ASCII in place of {folder}.")


def check_machine(host: Host) -> Iterator[Finding]:
    problem = _unwritable(host)
    yield from [problem] if problem else _links(host, Path(host.home.root), symlinks=False)
    yield from _names(host, host.home.root, strict=True)


def same_volume(one: Path, other: Path) -> bool:
    return one.stat().st_dev == other.stat().st_dev


def _unwritable(host: Host) -> Finding | None:
    try:
        probe = _probe_in(host.home.create())
        probe.mkdir()
        probe.rmdir()
    except (OSError, WoaError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        own = "$env:LOCALAPPDATA\\woa" if host.is_windows else '"$HOME/woa"'
        setting = f'$env:WOA_HOME = "{own}"' if host.is_windows else move_home(host, own)
        message = f"cannot write in WOA_HOME, {host.home}: {reason}"
        return Finding("home-not-writable", "error", message, f"Choose another folder:\n{setting}")
    return None


def _names(host: Host, folder: PurePath, strict: bool) -> Iterator[Finding]:
    fix = f"Move {folder} to a path of plain ASCII without spaces."
    if folder == host.home.root:
        fix = f"Choose a path of plain ASCII without spaces:\n{move_home(host)}"
    # Bazel looks through links.
    real = os.path.realpath(folder)
    if " " in real:
        yield Finding(
            "space-in-path",
            "error" if strict else "warning",
            f"{real} has a space in it. Bazel refuses that in a workspace's path, "
            "and its rules break on one in the path of its outputs",
            fix,
        )
    if host.is_windows:
        yield from _letters(real, fix)
    elif host.os == "linux" and not real.isascii() and not _has_latin1_locale(host):
        message = f"{real} has letters outside ASCII, and Bazel then needs the locale {_LATIN1}"
        yield Finding("non-ascii-path", "error", message, fix)


def _has_latin1_locale(host: Host) -> bool:
    program = which("locale", host.environ)
    locales = (program and answer(program, "-a")) or ""
    return _LATIN1.lower().replace("-", "") in locales.lower().replace("-", "").split()


def _letters(folder: PurePath | str, fix: str) -> Iterator[Finding]:
    if not str(folder).isascii():
        message = f"{folder} has letters outside ASCII, which Bazel on Windows misreads"
        yield Finding("non-ascii-path", "error", message, fix)


def _named_to_bazel(scope: Scope) -> list[PurePath]:
    """The folders that Bazel reads from a file: its cache, and the compiler's headers."""
    project = scope.project
    folders: list[PurePath | None] = [*scope.demands.named_folders]
    if scope.bazel_finds_compiler:
        llvm = scope.tools.get("llvm")
        folders += [project.toolset.vc, llvm.root if llvm else None]
    # Another check reports a compiler that cannot be found.
    with suppress(WoaError):
        if toolchain := project.toolset.compiler:
            folders += toolchain.compiler.include_folders
    return list(filter(None, folders))


def _length(host: Host, added: int) -> Iterator[Finding]:
    room = _LONGEST_WINDOWS_PATH - added
    if len(str(host.home)) > room:
        yield Finding(
            "long-path",
            "warning",
            f"WOA_HOME, {host.home}, is {len(str(host.home))} characters long and the build adds "
            f"about {added}. Microsoft's compiler and linker stop at {_LONGEST_WINDOWS_PATH}, "
            "whatever LongPathsEnabled says",
            f"Choose a path of up to {max(room, 6)} characters:\n{move_home(host)}",
        )


def _links(host: Host, folder: Path, symlinks: bool) -> Iterator[Finding]:
    probe = _probe_in(folder)
    try:
        (probe / "target").mkdir(parents=True)
        link_directory(probe / "link", probe / "target")
    except (OSError, WoaError):
        kind, place = "symbolic links", "a local disk"
        if host.is_windows:
            kind, place = "junctions", "a local NTFS drive (not FAT, exFAT, a share or Wine)"
        move = f"Move it to {place}."
        if folder == host.home.root:
            move = f"Choose a folder on {place}:\n{move_home(host)}"
        message = f"{kind} cannot be made in {folder}, and Bazel needs them"
        yield Finding("no-junctions", "error", message, move)
    else:
        if symlinks:
            yield from _symlink_privilege(probe)
    finally:
        remove(probe)


def _symlink_privilege(probe: Path) -> Iterator[Finding]:
    (probe / "file").touch()
    try:
        os.symlink(probe / "file", probe / "symlink")
    except OSError:
        yield Finding(
            "symlink-privilege",
            "error",
            "the build makes symbolic links, and this account may not",
            "Turn on Developer Mode:\nStart-Process ms-settings:developers",
        )


def _probe_in(folder: Path) -> Path:
    return folder / f".woa-{secrets.token_hex(4)}.probe"
