"""Takes the one copy of the user's project, and reads its settings."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from woa.errors import UsageError, WoaError
from woa.python.build.sdist import Sdist
from woa.python.build.snapshot import Snapshot
from woa.python.wheel_build.cibuildwheel import Cibuildwheel
from woa.sources.project_copy import ProjectFiles
from woa.sources.work_tree import WorkTree
from woa.system.files import sha256_of
from woa.system.progress import Task


def take_source(
    source: Path,
    into: Path,
    skip: Iterable[Path],
    environ: Mapping[str, str],
    task: Task,
    dry_run: bool = False,
) -> tuple[Snapshot, Cibuildwheel]:
    """The snapshot in `into`, and the settings. A dry run reads a folder where it lies."""
    if not source.is_dir():
        try:
            Sdist.obtain(source, into, task)
        except WoaError as error:
            raise UsageError(error.id, error.message, error.fix) from error
        return Snapshot(into, into, into, sha256_of(source)), Cibuildwheel.at(into, source, environ)
    Sdist.of_folder(source)
    table = Cibuildwheel.at(source, source, environ)
    package = source.resolve()
    project = _project_of(package, table)
    if dry_run:
        return Snapshot(project, project, package), table
    files = ProjectFiles(project, skip)
    digest, copy = files.digest(), files.copy(into)
    return Snapshot(into, copy, copy / package.relative_to(project), digest), table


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
