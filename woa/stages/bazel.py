"""Cross-compiles Bazel itself, with the x64 one."""

import hashlib
import json
from pathlib import Path, PurePath

from woa.builders.bazel.offline import offline_flags, write_offline_rule
from woa.builders.bazel.progress import follow
from woa.builders.bazel.server import has_server, startup_flags, stop_server
from woa.builders.project import Project
from woa.engine.facts import BUILT, SOURCES, BuiltFile
from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.errors import WoaError
from woa.formats.pe import machine_of
from woa.recipes.workspace import Workspace
from woa.sources.tree import state_of
from woa.sources.users_edits import users_edits
from woa.stages.patch import patch_id
from woa.system.files import copy_file, sha256_of
from woa.system.home import Home
from woa.system.process import Argv, Command


def plan(project: Project) -> list[Job]:
    toolset, workspace, home = project.toolset, project.workspace, project.host.home
    fork, arch = project.recipe.bazel_from_source, project.recipe.target_arch
    tree, env = workspace.tree_of(fork.source), project.environment.of_tools(fork.tools)
    start: Argv = [toolset.program("bazel"), *startup_flags(toolset, fork.source)]
    flags = [
        f"--jobs={project.hardware.jobs}",
        f"--repository_cache={home.repository_cache.as_posix()}",
        f"--distdir={_distdir(workspace).as_posix()}",
        *offline_flags(toolset),
        *project.placeholders.words(fork.flags),
    ]
    build = Command([*start, "build", *flags, fork.target], tree, env)
    shutdown = Command([*start, "shutdown"], tree, env)

    def provide(session: Session) -> None:
        key = _key(session)
        kept = Path(built_bazel(home, key))
        if session.forced or not kept.is_file():
            _share_downloads(session)
            write_offline_rule(workspace)
            session.run(build, "building Bazel", follow=follow)
            session.run(shutdown, "stopping Bazel", check=False)
            _copy_checked(Path(tree, fork.output), kept, arch)
        _copy_checked(kept, Path(toolset.bazel), arch)
        session.learn(BUILT["bazel"], BuiltFile(key=key, sha256=sha256_of(kept)))
        session.made(kept, toolset.bazel)

    text = f"make {toolset.bazel}, unless the store has this build, and check its architecture"
    return [Job("bazel", [Call(text, provide, [build, shutdown])], _key, inputs_only=True)]


def stop(project: Project) -> None:
    """Stop the server that a failed run of this stage has left."""
    toolset, fork = project.toolset, project.recipe.bazel_from_source
    if fork.source and has_server(project.workspace, fork.source):
        env = project.environment.of_tools(fork.tools)
        stop_server(toolset, fork.source, toolset.program("bazel"), env)


def built_bazel(home: Home, key: str) -> PurePath:
    return home.built / f"bazel-{key}" / "bazel.exe"


def _key(session: Session) -> str:
    """The name of this build. No path is part of it, so another host's build of it serves."""
    recipe, tools = session.toolset.recipe, session.toolset.tools
    fork = recipe.bazel_from_source
    source = session.facts[SOURCES[fork.source]]
    pins = [tools[name].pin for name in fork.tools if name in tools]
    inputs = [
        source.get("commit") or source,
        [patch_id(patch) for patch in recipe.sources[fork.source].series],
        [[pin.name, pin.version, pin.sha256] for pin in pins if pin],
        [fork.flags, fork.target, fork.output],
        *filter(None, _tree_state(session, named=bool(source.get("commit")))),
    ]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:12]


def _tree_state(session: Session, named: bool) -> list[object]:
    """What the source's name does not tell of its tree: the user's edits, or all of it."""
    workspace, name = session.toolset.workspace, session.toolset.recipe.bazel_from_source.source
    home, tree = workspace.host.home, workspace.own_tree(name)
    if workspace.users_tree(name):
        return [state_of([workspace.tree_of(name)], [home.root])]
    if tree.files is None:
        return []
    return [None if named else tree.files, users_edits(home, tree, session.toolset.git)]


def _distdir(workspace: Workspace) -> PurePath:
    return workspace.root / "distdir"


def _share_downloads(session: Session) -> None:
    """Hand Bazel the JDK that it embeds, which woa has already downloaded."""
    distdir = Path(_distdir(session.toolset.workspace))
    distdir.mkdir(parents=True, exist_ok=True)
    jdk = session.toolset.tools.get("jdk")
    if jdk and jdk.pin:
        archive = session.store.download(jdk.pin)
        copy_file(archive, distdir / archive.name)


def _copy_checked(program: Path, target: Path, arch: str) -> None:
    found = machine_of(program) if program.is_file() else None
    if found != arch:
        what = f"an {found} program" if found else "missing, or not a Windows program"
        raise WoaError(
            "wrong-machine",
            f"{program} should be an {arch} program, but is {what}",
            "Check the --cpu in bazel-from-source.flags, and that the source is the fork.",
        )
    copy_file(program, target, executable=True)
