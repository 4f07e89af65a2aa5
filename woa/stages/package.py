"""Runs the project's own packaging command."""

from pathlib import Path, PurePath

from woa.builders.project import Project
from woa.engine.facts import PACKAGED_WHEEL, PATCHES, SOURCES
from woa.engine.inputs import declared_inputs, named_files
from woa.engine.job import Job
from woa.engine.records import read_record
from woa.engine.session import Session
from woa.engine.steps import Call, Run, Step
from woa.errors import WoaError
from woa.recipes.workspace import Workspace
from woa.system.files import copy_file, discard, fingerprint
from woa.system.process import Command


def plan(project: Project) -> list[Job]:
    package, workspace = project.recipe.package, project.workspace
    tree, folder, main = workspace.tree, workspace.packaged, project.recipe.main_source
    text, words = project.placeholders.text, project.placeholders.words
    pattern = tree / text(package.wheel) if package.wheel else folder / "*.whl"
    zips, inputs = (list(filter(None, words(names))) for names in ([package.zip], package.inputs))

    def empty(session: Session) -> None:
        discard(Path(folder))
        Path(folder).mkdir(parents=True)

    def find(session: Session) -> None:
        wheel = _latest_wheel(pattern)
        if wheel.parent == project.options.out:
            wheel = _out_of_harms_way(workspace, wheel)
        session.learn(PACKAGED_WHEEL, str(wheel))
        session.made(wheel)

    steps: list[Step] = [Call(f"take the wheel {pattern}", find)]
    command = Command(words(package.command), tree, project.environment.variables())
    if not package.command:
        return [Job("wheel", steps, always=True)]

    def states(session: Session) -> object:
        return [
            pattern,
            [[Path(tree, name).resolve(), fingerprint(tree / name)] for name in zips],
            declared_inputs(project.host.home, tree, inputs, "package.inputs"),
            named_files(command),
            [session.facts.get(SOURCES[main]), session.facts.get(PATCHES[main])],
        ]

    steps = [Call(f"empty {folder}", empty), Run("packaging", command), *steps]
    return [Job("wheel", steps, states, always=not (zips or inputs))]


def _latest_wheel(pattern: PurePath) -> Path:
    """The newest match. The others must be other versions of it, or have been delivered."""
    wheels = sorted(Path(pattern.parent).glob(pattern.name), key=lambda w: w.stat().st_mtime_ns)
    rivals = [wheel for wheel in wheels[:-1] if _rivals(wheel, wheels[-1])]
    if rivals or not wheels:
        raise WoaError(
            "no-wheel",
            f"{pattern} matches {len(wheels)} files, not one",
            "Have package.command write one wheel to {wheels}, or set package.wheel.",
        )
    return wheels[-1]


def _rivals(older: Path, newest: Path) -> bool:
    if any(wheel.with_suffix(".manifest.json").exists() for wheel in (older, newest)):
        return False
    (name, *version), (same_name, *new_version) = (w.name.split("-")[:2] for w in (older, newest))
    as_old = older.stat().st_mtime_ns == newest.stat().st_mtime_ns
    return name != same_name or version == new_version or as_old


def _out_of_harms_way(workspace: Workspace, wheel: Path) -> Path:
    """A copy of a wheel in the output folder, where the fixed one will take its place."""
    delivery = read_record(workspace.root, "audit").jobs.get("delivery")
    kept = Path(workspace.root, "unfixed")
    is_delivered = delivery and delivery.outputs.get(str(wheel)) == fingerprint(wheel)
    if is_delivered and (original := next(kept.glob("*.whl"), None)):
        return original
    discard(kept)
    copy_file(wheel, kept / wheel.name)
    return kept / wheel.name
