"""Cross-compiles Bazel itself, with the x64 one."""

import hashlib
import json
from pathlib import Path, PurePath

from woa.builders.bazel.command_line import repository_cache, startup_flags
from woa.builders.bazel.offline import offline_flags, write_offline_rule
from woa.builders.bazel.progress import follow
from woa.errors import WoaError
from woa.formats.pe import machine_of
from woa.jobs.session import Session
from woa.jobs.steps import Call, Job
from woa.recipes.setup import Setup
from woa.stages.patch import patch_id
from woa.system.files import copy_file, sha256_of
from woa.system.process import Argv, Command


def plan(setup: Setup) -> list[Job]:
    fork = setup.recipe.bazel_from_source
    tree, env = setup.tree_of(fork.source), setup.environment_of(fork.tools)
    start: Argv = [setup.program("bazel"), *startup_flags(setup, fork.source)]
    flags = [
        f"--jobs={setup.jobs}",
        f"--repository_cache={repository_cache(setup.host.home).as_posix()}",
        f"--distdir={_distdir(setup).as_posix()}",
        *offline_flags(setup),
        *setup.words(fork.flags),
    ]
    build = Command([*start, "build", *flags, fork.target], tree, env)
    shutdown = Command([*start, "shutdown"], tree, env)

    def provide(session: Session) -> None:
        key = _key(session)
        kept = Path(built_bazel(setup.host.home, key))
        if session.forced or not kept.is_file():
            _share_downloads(session)
            write_offline_rule(setup)
            session.run(build, "building Bazel", follow=follow)
            session.run(shutdown, "stopping Bazel", check=False)
            _copy_checked(setup, Path(tree, fork.output), kept)
        _copy_checked(setup, kept, Path(setup.bazel))
        session.learn("built.bazel", {"key": key, "sha256": sha256_of(kept)})
        session.made(kept, setup.bazel)

    text = f"make {setup.bazel}, unless the store has this build, and check its architecture"
    return [Job("bazel", [Call(text, provide, [build, shutdown])], _key, inputs_only=True)]


def built_bazel(home: PurePath, key: str) -> PurePath:
    return home / "built" / f"bazel-{key}" / "bazel.exe"


def _key(session: Session) -> str:
    """Holds no path of this host, so that another host's build of the same inputs serves."""
    setup = session.setup
    fork = setup.recipe.bazel_from_source
    source = session.facts[f"sources.{fork.source}"]
    pins = [setup.tools[name].pin for name in fork.tools if name in setup.tools]
    inputs = [
        source.get("commit") or source,
        [patch_id(patch) for patch in setup.recipe.sources[fork.source].series],
        [[pin.name, pin.version, pin.sha256] for pin in pins if pin],
        [fork.flags, fork.target, fork.output],
    ]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:12]


def _distdir(setup: Setup) -> PurePath:
    return setup.workspace / "distdir"


def _share_downloads(session: Session) -> None:
    """Bazel embeds the JDK that woa has already downloaded."""
    setup = session.setup
    Path(_distdir(setup)).mkdir(parents=True, exist_ok=True)
    if (jdk := setup.tools.get("jdk")) and jdk.pin:
        archive = session.store.download(jdk.pin)
        copy_file(archive, Path(_distdir(setup), archive.name))


def _copy_checked(setup: Setup, program: Path, target: Path) -> None:
    wanted = setup.recipe.target_arch
    found = machine_of(program) if program.is_file() else None
    if found != wanted:
        what = f"an {found} program" if found else "missing, or not a Windows program"
        raise WoaError(
            "wrong-machine",
            f"{program} should be an {wanted} program, but is {what}",
            "Check the --cpu in bazel-from-source.flags, and that the source is the fork.",
        )
    copy_file(program, target, executable=True)
