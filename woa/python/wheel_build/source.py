"""Takes the one copy of the user's project, and reads its settings."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from woa.errors import UsageError, WoaError
from woa.python.wheel_build.cibuildwheel import Cibuildwheel
from woa.system.progress import Task
from woa.wheelhouse.project_copy import copy_project
from woa.wheelhouse.sdist import Sdist
from woa.wheelhouse.snapshot import Snapshot
from woa.wheelhouse.work_tree import WorkTree


def take_source(
    source: Path, into: Path, skip: Iterable[Path], environ: Mapping[str, str], task: Task
) -> tuple[Snapshot, Cibuildwheel]:
    if not source.is_dir():
        try:
            Sdist.obtain(source, into, task)
        except WoaError as error:
            raise UsageError(error.id, error.message, error.fix) from error
        return Snapshot(into, into, into), Cibuildwheel.at(into, source, environ)
    Sdist.of_folder(source)
    table = Cibuildwheel.at(source, source, environ)
    package = source.resolve()
    project = _project_of(package, table)
    copy = copy_project(project, into, skip)
    return Snapshot(into, copy, copy / package.relative_to(project)), table


def _project_of(package: Path, table: Cibuildwheel) -> Path:
    """cibuildwheel's {project} is the current folder, for settings that tell it from {package}.

    A folder outside the package's repository may be the user's home, and is not copied.
    """
    here = Path.cwd().resolve()
    if here in package.parents and table.mentions("{package}"):
        tree = WorkTree.around(package)
        if package in tree.tracked and here.is_relative_to(tree.top):
            return here
    return package
