"""Puts the wheel into the build's venv, for tests that import it from there."""

from pathlib import Path

from packaging.utils import canonicalize_name

from woa.builders.project import Project
from woa.engine.facts import FIXED_WHEEL, WHEEL_SHA256
from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.errors import UsageError
from woa.stages.python.installer import Installer
from woa.system.files import write_file
from woa.system.pip import pip


def plan(project: Project) -> Job:
    recipe, venv, installer = project.recipe, project.workspace.venv, Installer(project.environment)
    if not recipe.hosts_of("audit"):
        message = f"{project.file}: test.install-wheel needs a wheel"
        raise UsageError(
            "bad-recipe", message, "Add a [package] table whose command makes the wheel."
        )
    kept = sorted({"numpy", *map(canonicalize_name, recipe.python.compiled)})
    # Inside the venv, so that a new venv lacks it and gets the wheel again.
    constraints = venv.root / "woa-constraints.txt"
    listing = installer.in_venv(pip([venv.python], "list", "--format=freeze"))
    # A rebuilt wheel keeps its version, and forcing its requirements too would replace numpy.
    alone, required = ["--force-reinstall", "--no-deps"], ["--constraint", str(constraints)]
    for_tests = recipe.test.requirements

    def install(session: Session) -> None:
        lines = session.run(listing, "listing the venv", capture=True).text.splitlines()
        pins = [line for line in lines if canonicalize_name(line.partition("==")[0]) in kept]
        write_file(Path(constraints), "".join(f"{pin}\n" for pin in pins))
        wheel = Path(session.facts[FIXED_WHEEL])
        session.run(installer.command(*alone, wheel), "installing the wheel")
        installer.install(session, *required, wheel, *for_tests)
        session.made(constraints)

    def inputs(session: Session) -> str:
        return " ".join([session.facts[WHEEL_SHA256], *for_tests])

    text = f"install the wheel and its requirements in the venv, leaving {', '.join(kept)} alone"
    any_wheel = project.workspace.fixed / "*.whl"
    shown = [
        listing,
        installer.command(*alone, any_wheel),
        installer.command(*required, any_wheel, *for_tests),
    ]
    return Job("wheel", [Call(text, install, shown)], inputs, inputs_only=True)
