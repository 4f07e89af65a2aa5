"""Disk space and memory."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from woa.doctor.folders import move_home
from woa.doctor.scope import Scope
from woa.errors import Finding
from woa.recipes.needs import Needs
from woa.system.host import Host
from woa.system.links import is_link

_GB = 10**9
# An estimate for all that comes before the build: tools, sources, and Bazel's own compilation.
_GB_TO_BOOTSTRAP = 10
# However much a build has written already, it cannot go on with less.
_GB_TO_GO_ON = 0.2


def check(scope: Scope) -> Iterator[Finding]:
    if scope.stages:
        yield from _disk(scope)
    if scope.compiles:
        yield from _memory(scope)


def check_machine(host: Host) -> Iterator[Finding]:
    if (free := _free_gb(host)) < Needs.disk_gb:
        yield _disk_finding(
            host, free, f"the smallest build takes about {Needs.disk_gb:g} GB", True
        )


def _disk(scope: Scope) -> Iterator[Finding]:
    project, free = scope.project, _free_gb(scope.host)
    whole = project.recipe.needs.disk_gb
    now = whole if "build" in scope.stages else min(whole, _GB_TO_BOOTSTRAP)
    wanted = whole if scope.builds else now
    if free >= wanted:
        return
    own = [
        Path(project.workspace.root),
        *(Path(project.workspace.output_base(name)) for name in project.workspace.sources),
    ]
    # Tools, downloads and caches count too. Other recipes' workspaces and outputs do not.
    shared = set(Path(scope.host.home.root).glob("*")) - {folder.parent for folder in own}
    used = _used_gb([*own, *shared], enough=wanted - free)
    if free + used < wanted or free < _GB_TO_GO_ON:
        need = (
            f"{project.recipe.name} takes about {wanted:g} GB, of which it has {used:.1f} already"
        )
        yield _disk_finding(scope.host, free, need, free + used < now or free < _GB_TO_GO_ON)


def _disk_finding(host: Host, free: float, need: str, stops: bool) -> Finding:
    elsewhere = move_home(host, r"D:\woa" if host.is_windows else "/mnt/large/woa")
    return Finding(
        "disk-space",
        "error" if stops else "warning",
        f"the disk of {host.home} has {free:.1f} GB free; {need}",
        "Free some space ('woa clean RECIPE' removes a recipe's files), set needs.disk-gb in "
        f"your recipe if you know better, or use a larger disk, such as:\n{elsewhere}",
    )


def _free_gb(host: Host) -> float:
    for folder in (host.home.root, *host.home.root.parents):
        try:
            return shutil.disk_usage(folder).free / _GB
        except OSError:
            continue
    return float("inf")  # No such drive, which the check of the folders reports.


def _used_gb(folders: list[Path], enough: float) -> float:
    """The folders' size, counted no further than `enough`: they hold very many files."""
    used = 0
    while folders and used <= enough * _GB:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if not entry.is_dir(follow_symlinks=False):
                        used += entry.stat(follow_symlinks=False).st_size
                    elif not is_link(Path(entry)):
                        folders.append(Path(entry))
        except OSError:
            continue
    return used / _GB


def _memory(scope: Scope) -> Iterator[Finding]:
    project = scope.project
    each, present = project.recipe.needs.memory_per_job_gb, scope.host.memory / (1 << 30)
    if project.hardware.jobs * each <= present:
        return
    fitting = project.hardware.fitting_jobs
    swap = "page file" if scope.host.is_windows else "swap space"
    yield Finding(
        "memory",
        "warning",
        f"--jobs {project.hardware.jobs} can take {project.hardware.jobs * each:g} GB of memory, "
        f"and this machine has {present:.1f}",
        f"Use --jobs {fitting}." if fitting < project.hardware.jobs else f"Enlarge the {swap}.",
    )
