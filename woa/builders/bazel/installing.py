"""Installs the outputs of Bazel's targets, which Bazel itself leaves in `bazel-bin`."""

import json
import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path, PurePosixPath

from woa.builders.bazel.command_line import build_command
from woa.builders.bazel.events import Event, event_flags, event_text, paths_of
from woa.builders.bazel.progress import follow
from woa.builders.project import Project
from woa.engine import folders
from woa.engine.session import Session
from woa.engine.steps import Call, Step
from woa.prefix.dlls import needed_by
from woa.recipes import prefixes
from woa.system.transient import transient_file

_EVENTS_FLAG = "--build_event_json_file"
_ESCAPES = {"s": " ", "n": "\n", "b": "\\"}


def building_and_installing(project: Project, *flags: str) -> Step:
    """The build, whose events name the outputs."""
    own = project.workspace.root / "build-events.json"
    command = build_command(project, *flags, *event_flags(own.as_posix()))
    # The last one counts, which may be the user's.
    words = [part for word in command.words for part in word.split("=", 1)]
    *_, events = (value for flag, value in pairwise(words) if flag == _EVENTS_FLAG)
    prefix = prefixes.destdir(project.workspace) / prefixes.PREFIX

    def build(session: Session) -> None:
        # It holds Bazel's whole environment and command line, credentials included.
        with transient_file(Path(own)):
            session.run(command, "building", follow=follow)
            outputs = default_outputs(Path(project.workspace.tree, events))
        folders.fill(Path(prefix), _with_what_they_need(outputs))

    return Call(f"build, and copy the targets' outputs to {prefix}", build, [command])


def default_outputs(events: Path) -> dict[str, Path]:
    """The files of the targets that were built, by their paths in `bazel-bin`."""
    sets: dict[str, Event] = {}
    waiting = []
    with events.open("rb") as lines:
        for event in map(json.loads, lines):
            if "namedSetOfFiles" in event:
                sets[event["id"]["namedSet"]["id"]] = event["namedSetOfFiles"]
            for group in event.get("completed", {}).get("outputGroup", []):
                if group["name"] == "default":
                    waiting += group.get("fileSets", [])
    outputs: dict[str, Path] = {}
    for named in waiting:
        found = sets.pop(named["id"], {})
        waiting += found.get("fileSets", [])
        for file in found.get("files", []):
            for path in paths_of([file]):
                outputs |= _files(re.sub(r"^\.\./", "external/", event_text(file["name"])), path)
    return outputs


def _with_what_they_need(outputs: folders.Files) -> dict[str, Path]:
    """The outputs, with each program's DLLs and data files, and each DLL's import library."""
    added: dict[str, Path] = {}
    for name, path in outputs.items():
        place = PurePosixPath(name)
        if path.suffix.lower() not in (".exe", ".dll"):
            continue
        runfiles = dict(_runfiles(path))
        # Bazel copies a program's DLLs into its folder, but does not count them as outputs.
        near = [*runfiles.values(), *path.parent.iterdir()]
        dlls = list(needed_by(path, {dll.name.lower(): dll for dll in near}, set()))
        added |= {str(place.with_name(dll.name)): dll for dll in dlls}
        beside = {it.name for it in (path, *dlls)}
        data = {name: file for name, file in runfiles.items() if file.name not in beside}
        if data.keys() - {"_repo_mapping"}:
            added |= {f"{place}.runfiles/{name}": file for name, file in data.items()}
        for library in (path.with_suffix(".if.lib"), Path(f"{path}.if.lib")):
            if path.suffix.lower() == ".dll" and library.is_file():
                added[str(place.with_suffix(".lib"))] = library
    return added | dict(outputs)


def _runfiles(program: Path) -> Iterator[tuple[str, Path]]:
    manifest = Path(f"{program}.runfiles_manifest")
    for line in manifest.read_bytes().splitlines() if manifest.is_file() else ():
        # A line that starts with a space has escapes.
        parts = os.fsdecode(line).removeprefix(" ").split(" ", 1)
        if line.startswith(b" "):
            parts = [re.sub(r"\\([snb])", lambda match: _ESCAPES[match[1]], it) for it in parts]
        if len(parts) == 2 and parts[1]:
            yield from _files(parts[0], Path(parts[1])).items()


def _files(name: str, path: Path) -> dict[str, Path]:
    """An output may be a folder."""
    below = {f"{name}/{inner}": file for inner, file in folders.files_in(path).items()}
    return {name: file for name, file in (below or {name: path}).items() if file.is_file()}
