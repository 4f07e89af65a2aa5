"""Puts the wheel into the build's venv, for tests that import it from there."""

from pathlib import Path

from packaging.utils import canonicalize_name

from woa.devices.device import Device
from woa.errors import UsageError
from woa.jobs.session import Session
from woa.jobs.steps import Call, Job
from woa.recipes.setup import Setup
from woa.stages import python
from woa.stages.python import pip_install
from woa.system.files import write_file
from woa.system.process import Command
from woa.testing.smoke import require_python


def plan(setup: Setup, device: Device) -> Job:
    recipe = setup.recipe
    if not recipe.hosts_of("audit"):
        raise UsageError(
            "bad-recipe", f"{setup.file}: test.install-wheel needs a wheel", "Add [package]."
        )
    require_python(device, "tests that import the wheel")
    kept = sorted({"numpy", *map(canonicalize_name, recipe.python.compiled)})
    # Inside the venv, so that a new venv lacks it and gets the wheel again.
    constraints = setup.venv / "woa-constraints.txt"
    pip = ["-m", "pip", "list", "--disable-pip-version-check", "--format=freeze"]
    listing = Command([setup.interpreter, *pip], setup.workspace, setup.environment_of(["python"]))
    # A rebuilt wheel keeps its version, and forcing its requirements too would replace numpy.
    alone, required = ["--force-reinstall", "--no-deps"], ["--constraint", str(constraints)]
    for_tests = recipe.test.requirements

    def install(session: Session) -> None:
        lines = session.run(listing, "listing the venv", capture=True).text.splitlines()
        pins = [line for line in lines if canonicalize_name(line.partition("==")[0]) in kept]
        write_file(Path(constraints), "".join(f"{pin}\n" for pin in pins))
        wheel = Path(session.facts["wheel"])
        session.run(pip_install(setup, *alone, wheel), "installing the wheel")
        python.install(session, *required, wheel, *for_tests)
        session.made(constraints)

    text = f"install the wheel and its requirements in the venv, leaving {', '.join(kept)} alone"
    any_wheel = setup.workspace / "wheel" / "*.whl"
    shown = [
        pip_install(setup, *alone, any_wheel),
        pip_install(setup, *required, any_wheel, *for_tests),
    ]
    step = Call(text, install, [listing, *shown])
    return Job("wheel", [step], _installed, inputs_only=True)


def _installed(session: Session) -> str:
    return " ".join([session.facts["wheel-sha256"], *session.setup.recipe.test.requirements])
