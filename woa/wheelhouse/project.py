"""Builds one project's folder or source archive into one wheel."""

from pathlib import Path

from woa.advice import about_path
from woa.errors import UsageError
from woa.store.pins import Pins
from woa.store.store import Store
from woa.system.host import Host
from woa.system.progress import SILENT, Reporter
from woa.wheelhouse.building import SourceBuilds
from woa.wheelhouse.context import Context
from woa.wheelhouse.model import Failure, Provided, WheelhouseRequest
from woa.wheelhouse.project_plan import ProjectPlan
from woa.wheelhouse.sdist import Sdist


def build_wheel(
    source: Path,
    request: WheelhouseRequest,
    host: Host,
    store: Store,
    pins: Pins,
    reporter: Reporter = SILENT,
    plan: ProjectPlan | None = None,
) -> Provided | Failure:
    """Build an audited wheel into `request.out`, without what it requires.

    A folder is copied first, so it stays as it is. Threads may call this at once.
    """
    if source.is_dir():
        Sdist.of_folder(source)
    elif not source.is_file():
        raise UsageError("no-such-file", f"there is no {source}", about_path(source))
    return SourceBuilds(Context.open(request, host, store, pins, reporter), plan).build(source)


def run_before_all(
    source: Path,
    request: WheelhouseRequest,
    host: Host,
    store: Store,
    pins: Pins,
    reporter: Reporter,
    plan: ProjectPlan,
) -> Path | Failure:
    """Run the plan's before-all. Returns the folder, in `request.out`, of what it has installed."""
    builds = SourceBuilds(Context.open(request, host, store, pins, reporter), plan)
    return builds.before_all(source, request.out / "before-all")
