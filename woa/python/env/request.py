"""The job that answers a request of `woa python` with a venv, and what that answer depends on."""

from collections.abc import Callable
from pathlib import Path, PurePath

from woa.engine.facts import ENVIRONMENT
from woa.engine.failure import StageFailed
from woa.engine.inputs import content_of
from woa.engine.job import Job
from woa.engine.runner import locking_folders, run_stages
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.migrations import m006_python_request
from woa.python.build import keys
from woa.python.context import PythonContext
from woa.python.env.cache import cache_path, digest, renew
from woa.python.model import WheelhouseRequest
from woa.python.resolve.files import File
from woa.python.resolve.pip_settings import PipSettings
from woa.python.resolve.requirement_files import read_lines
from woa.python.resolve.requirements import ARCHIVE
from woa.python.resolve.wanted import Wanted
from woa.python.wheel_context import target_of
from woa.sources.project_copy import ProjectFiles
from woa.system.home import Home


def environment_for(
    request: WheelhouseRequest,
    base: PurePath,
    make: Callable[[], tuple[Path, list[str]]],
    program: str,
    context: PythonContext,
    refresh: bool,
) -> Path:
    """The venv that holds `program`. `make` gives a new one, and what its builds have read."""
    home, wanted = context.host.home, Wanted.read(request, target_of(request))
    settings = PipSettings.read().updated(wanted.pip_settings)
    files = _local_files(request, wanted, settings)
    work = cache_path(home, f"request-{digest(base, _asked(wanted), files)}")

    def provide(session: Session) -> None:
        name = ""
        if not (refresh or files or wanted.projects or request.requirement_files):
            name = m006_python_request.take(work.parent, base, list(map(str, request.requirements)))
        if not (name and (work.parent / name / program).is_file()):
            folder, reads = make()
            name, session.trace.reads = folder.name, set(reads)
        session.learn(ENVIRONMENT, name)
        session.made(work.parent / name / program)

    def inputs(_: Session) -> object:
        packages = [it for place in files for it in (place, *place.glob("*")) if it.is_file()]
        packages = [it for it in packages if it in files or ARCHIVE.fullmatch(it.name)]
        contents = content_of(packages, work / "contents.json")
        return [contents, _constraints(settings), _projects(wanted, home), _indexes(settings)]

    session = Session(context.host, context.store(), context.reporter, work / "logs")
    stages = {"python": [Job("venv", [Call("resolve, and make the venv", provide)], inputs)]}
    with locking_folders(home, [work], context.reporter):
        try:
            run_stages(work, stages, session, forced=list(stages) if refresh else [])
        except StageFailed as failure:
            raise failure.cause from None
    folder = work.parent / session.facts[ENVIRONMENT]
    for entry in (work, folder):
        renew(entry)
    return folder


def _asked(wanted: Wanted) -> list[object]:
    """The request as it stands once its files are read, and their variables filled in."""
    projects = [[it.source.root, it.extras, it.build] for it in wanted.projects]
    options = [sorted(wanted.no_binary), sorted(wanted.only_binary), wanted.prereleases]
    lists = [wanted.requirements, wanted.constraints, projects, wanted.locked]
    return [*lists, options, wanted.hashes.listed]


def _local_files(request: WheelhouseRequest, wanted: Wanted, settings: PipSettings) -> list[Path]:
    """The wheels and archives on this machine that resolving may take, and their folders."""
    named = [*map(File, wanted.addresses), *(f for it in wanted.locked.values() for f in it.files)]
    places = [*request.find_links, *settings.local_paths("find-links")]
    places += [file.path for file in named if file.path]
    return list(dict.fromkeys(place.absolute() for place in places))


def _constraints(settings: PipSettings) -> list[str]:
    files = [*settings.local_paths("constraint"), *settings.local_paths("build-constraint")]
    return [line.text for file in files for line in read_lines(file, constraints=True)]


def _indexes(settings: PipSettings) -> list[str]:
    names = ("index-url", "extra-index-url", "no-index", "find-links", "constraint")
    return [settings.get(name) for name in names]


def _projects(wanted: Wanted, home: Home) -> list[object]:
    digests: list[object] = [
        ProjectFiles(project.source.root, [Path(home.root)]).digest() for project in wanted.projects
    ]
    return [digests, keys.inherited()] if digests else []
