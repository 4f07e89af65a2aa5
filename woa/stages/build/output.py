"""The output folder: what the project installs and the DLLs that it needs, once audited."""

import os
import re
from contextlib import suppress
from pathlib import Path, PurePath

from woa import __version__
from woa.builders.project import Project
from woa.builders.used_projects import used_projects
from woa.engine import folders
from woa.engine.delivery.folder import deliver, origin_key
from woa.engine.facts import INSTALLED
from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.formats.stored import read_stored, write_stored
from woa.prefix.dlls import with_dlls
from woa.prefix.relocation import is_description
from woa.recipes import prefixes
from woa.sources.tree import state_of
from woa.stages.build.install import used_files
from woa.stages.build.symbols import split_symbols, symbols_folder
from woa.stages.preflight import stop_on_errors
from woa.system.files import scratch_in

_IMPORT_LIBRARY = re.compile(r"(.*/)?(?:lib)?([^/]+)\.dll\.a")


def plan(project: Project, out: PurePath) -> Job:
    workspace, recipe = project.workspace, project.recipe
    # Audited apart, as the user's own files in the output folder are not the build's concern.
    folder, beside = workspace.root / "output", symbols_folder(out)
    is_stripped = project.profile == "release" and recipe.target.startswith("windows")
    symbols: dict[str, Path] = {}
    warnings: list[str] = []
    record = Path(workspace.root, "records/output-state.json")

    def inputs(_: Session) -> object:
        gathered = state_of([prefixes.installed(workspace), prefixes.used(workspace)])
        settings = [out, recipe.target, is_stripped, recipe.wheel.external_dlls, __version__]
        return [gathered, _origins(project), settings]

    def delivered() -> str:
        return state_of([out, beside], [project.host.home.root])

    def gather(_: Session) -> None:
        own = folders.files_in(Path(prefixes.installed(workspace)))
        if any(map(is_description, own)):
            # Those files name the used libraries, which whoever links with this one needs too.
            own = used_files(workspace) | own
        used = folders.files_in(Path(prefixes.used_on_path(workspace))) if recipe.uses else {}
        files = with_dlls(own, used)
        with scratch_in(Path(workspace.root)) as scratch:
            if is_stripped:
                files, found = split_symbols(files, scratch)
                symbols.update(found)
            folders.fill(Path(folder), with_msvc_names(files))

    def audit(session: Session) -> None:
        from woa.audit.paths import audit_path

        external = recipe.wheel.external_dlls
        findings = audit_path(Path(folder), machine=recipe.target_arch, external_dlls=external)
        stop_on_errors(session, findings)
        warnings.extend(finding.id for finding in findings)

    def hand_over(session: Session) -> None:
        files = folders.files_in(Path(folder))
        contents = {Path(out): files, Path(beside): symbols}
        if symbols and not _can_write(Path(beside)):
            # As when -o names a container's volume, or the root of a drive.
            del contents[Path(beside)]
            installed = prefixes.installed(workspace)
            warnings.append("no-symbols")
            session.reporter.warn(f"cannot write {beside}, so the symbols stay in {installed}")
        had_symbols = os.path.isdir(beside) and os.listdir(beside)
        deliver(contents, workspace, session.reporter, _origins(project))
        if had_symbols:
            with suppress(OSError):
                os.rmdir(beside)
        if files:
            session.learn(INSTALLED, str(out))
        else:
            session.reporter.warn(f"the project installs nothing, so nothing went to {out}")
        # A job that has warned is done again, so that the next run says the same.
        write_stored(record, {"state": delivered() if files and not warnings else ""})

    text = f"gather that in {folder}, with the DLLs that it imports"
    steps = [Call(text + (", and strip it" if is_stripped else ""), gather)]
    if recipe.target.startswith("windows"):
        steps.append(Call(f"check that it will load on a clean {recipe.target} machine", audit))
    places = f"{out} and its symbols to {beside}" if is_stripped else out
    steps.append(Call(f"copy it to {places}, and delete what woa left there earlier", hand_over))
    return Job(
        "output", steps, inputs, holds=lambda: read_stored(record).get("state") == delivered()
    )


def with_msvc_names(files: folders.Files) -> dict[str, Path]:
    """The files, and each MinGW import library again as NAME.lib. The format is the same."""
    named = {name.lower(): (name, path) for name, path in files.items()}
    for name, path in files.items():
        if match := _IMPORT_LIBRARY.fullmatch(name):
            twin = f"{match[1] or ''}{match[2]}.lib"
            named.setdefault(twin.lower(), (twin, path))
    return dict(files) | dict(named.values())


def _origins(project: Project) -> dict[str, str]:
    def keys(each: Project) -> set[str]:
        files = folders.files_in(Path(prefixes.installed(each.workspace)))
        return set(map(origin_key, with_msvc_names(files)))

    own = keys(project)
    used = used_projects(project)
    return {key: each.workspace.reference for each in used for key in keys(each) - own}


def _can_write(folder: Path) -> bool:
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    return nearest.is_dir() and os.access(nearest, os.W_OK)
