"""Finishes MSYS2's set-up, and adds the packages that Bazel's builds call."""

from pathlib import Path, PurePath

from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.errors import WoaError
from woa.formats.stored import read_stored, write_stored
from woa.recipes.environment import Environment
from woa.recipes.tools import Tool
from woa.store.msys2 import fetched_packages, packages_folder
from woa.system.process import Command

# Asking no keyserver, which MSYS2's own first login does without a time limit.
_KEYRING = "etc/pacman.d/gnupg"
_FILL_KEYRING = (
    "pacman-key --init && pacman-key --populate msys2 && "
    f"(gpgconf --homedir /{_KEYRING} --kill all || true)"
)
_RUNTIME = "msys2-runtime-"


def plan(environment: Environment, tool: Tool) -> Job:
    assert tool.pin
    env = environment.of_tools([tool.name])
    programs, names = tool.root / "usr/bin", tool.choice.packages
    bundled = packages_folder(environment.toolset.host.home, tool.pin)

    def pacman(operation: str, *packages: str, cwd: PurePath = tool.root) -> Command:
        options = [operation, "--needed", "--noconfirm", "--"]
        return Command([programs / "pacman.exe", *options, *packages], cwd, env)

    first_login = Command([programs / "bash.exe", "--login", "-c", _FILL_KEYRING], tool.root, env)
    upgrade = Command([programs / "pacman.exe", "-Syuu", "--noconfirm"], tool.root, env)
    # Every recipe shares it, and it goes when the tool is removed.
    marker = Path(tool.root, "woa-packages.json")

    def install(session: Session) -> None:
        present = set(read_stored(marker).get("names", ()))
        if not present.issuperset(names):
            # The login leaves the keyring alone if its folder is there.
            Path(tool.root, _KEYRING).mkdir(parents=True, exist_ok=True)
            session.run(first_login, "MSYS2 first start")
            add_packages(session)
            write_stored(marker, {"names": sorted(present.union(names))})
        session.made(marker)

    def add_packages(session: Session) -> None:
        files = fetched_packages(Path(bundled), names)
        if files:
            # The runtime goes in alone: a pacman on the old one cannot start packages' scripts.
            runtime = [file.name for file in files if file.name.startswith(_RUNTIME)]
            others = [file.name for file in files if file.name not in runtime]
            for group in filter(None, (runtime, others)):
                session.run(pacman("-U", *group, cwd=bundled), "pacman")
        elif files is None and environment.toolset.options.offline:
            raise WoaError(
                "offline",
                "MSYS2's packages are not in the store, and --offline forbids fetching them",
                "Run this once without --offline, or import a bundle that holds them.",
            )
        elif files is None:
            # The repository's packages need its libraries. The first upgrade may replace only
            # MSYS2's core, after which pacman ends all of MSYS2's processes, itself among them.
            session.run(upgrade, "upgrading MSYS2's core", check=False)
            session.run(upgrade, "upgrading MSYS2")
            session.run(pacman("-S", *names), "pacman")

    text = "set MSYS2 up, upgrade it, and add its packages (from a bundle, if one has them)"
    step = Call(text, install, [first_login, upgrade, upgrade, pacman("-S", *names)])
    return Job(f"{tool.name} packages", [step], lambda _: [tool.root, names], inputs_only=True)
