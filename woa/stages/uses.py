"""Gathers what the used recipes have installed into one prefix. They are built by then."""

from collections.abc import Sequence
from pathlib import Path

from woa.builders.project import Project
from woa.builders.used_projects import used_projects
from woa.engine import folders
from woa.engine.job import Job
from woa.engine.records import StageRecord, write_record
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.errors import WoaError
from woa.recipes import prefixes

# Elsewhere two libraries may well install a file of one name, such as share/info/dir.
_SEARCHED = ("bin/", "include/", "lib/")


def plan(project: Project) -> list[Job]:
    workspace, others = project.workspace, used_projects(project)
    prefix = Path(prefixes.used(workspace))

    def wanted() -> folders.Files:
        files = _merged(others)
        return files | _for_path(project, files)

    def gather(_: Session) -> None:
        files = wanted()
        if not folders.holds(prefix, files):
            # No build system notices every change of a library that it finds by -l.
            project.builder.start_afresh()
            write_record(workspace.root, "configure", StageRecord())
            folders.fill(prefix, files)

    names = ", ".join(other.recipe.name for other in others)
    text = f"copy what is installed of {names} to {prefix}; if that has changed, build afresh"
    return [Job("gather", [Call(text, gather)], holds=lambda: folders.holds(prefix, wanted()))]


def _merged(projects: Sequence[Project]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    owners: dict[str, Project] = {}
    for project in projects:
        own = folders.files_in(Path(prefixes.installed(project.workspace)))
        if not own:
            raise WoaError(
                "nothing-installed",
                f"{project.file} has installed nothing, so there is nothing to use",
                "Turn on the project's install rules, or give it some.",
            )
        for name, path in own.items():
            first, owner = files.setdefault(name, path), owners.setdefault(name, project)
            if (
                first != path
                and name.startswith(_SEARCHED)
                and not folders.same_content(first, path)
            ):
                raise WoaError(
                    "uses-conflict",
                    f"{owner.file} and {project.file} each install a different {name}",
                    "Have all recipes use the same one of the two.",
                )
    return files


def _for_path(project: Project, files: folders.Files) -> dict[str, Path]:
    workspace = project.workspace
    folder = prefixes.used_on_path(workspace).name
    named = {path.name: path for path in files.values() if path.suffix.lower() == ".dll"}
    named[f"pkg-config{project.host.exe}"] = Path(project.toolset.program("pkgconf"))
    return {f"{folder}/{name}": path for name, path in named.items()}
