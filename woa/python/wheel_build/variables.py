"""The variables that a project's builds and tests get."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from woa.errors import UsageError
from woa.python.interpreter import Interpreter, short_version
from woa.python.resolve.install_options import InstallOptions
from woa.python.root import version_of
from woa.python.wheel_build import values
from woa.system.redact import learn_secrets

_CONSTRAINTS = ("PIP_CONSTRAINT", "UV_CONSTRAINT")


def identifier_of(interpreter: Interpreter) -> str:
    """cibuildwheel's name for the build, such as cp314t-win_arm64."""
    return f"cp{short_version(interpreter.version).replace('.', '')}-win_arm64"


def describing(interpreter: Interpreter) -> dict[str, str]:
    """What cibuildwheel tells a build about itself."""
    source = interpreter.source
    version = version_of(source) if isinstance(source, Path) else source.version
    return {
        "CIBUILDWHEEL": "1",
        "CIBUILDWHEEL_BUILD_IDENTIFIER": identifier_of(interpreter),
        "PYTHON_VERSION": version.removesuffix("t"),
        "PYTHON_ARCH": "ARM64",
    }


def given_to_builds(interpreter: Interpreter, environ: Mapping[str, str]) -> dict[str, str]:
    """Those, and the user's own constraints, whose paths start from the current folder."""
    variables = describing(interpreter)
    for name in filter(environ.get, _CONSTRAINTS):
        options = InstallOptions.of_variables({name: environ[name]}, Path.cwd())
        variables[name] = " ".join(address for _, address in options.pairs)
    return variables


def evaluate(
    assignments: Sequence[tuple[str, str]], environ: Mapping[str, str], folder: str
) -> dict[str, str]:
    """The variables' values. Each may use those of `environ`, and those before it.

    One that cannot be evaluated is an error, unless a later assignment replaces it.
    """
    variables: dict[str, str] = {}
    unknown: dict[str, str] = {}
    for name, text in assignments:
        used = [unknown[it] for it in re.findall(r"\$\{?(\w+)", text) if it in unknown]
        unknown.pop(name, None)
        try:
            variables[name] = values.expand(text, {**environ, **variables}, folder)
        except ValueError as error:
            used.append(str(error))
        if used:
            unknown[name] = used[0]
    learn_secrets(f"{name}={value}" for name, value in variables.items())
    for name, reason in unknown.items():
        raise UsageError(
            "unsupported-setting",
            f"cannot set {name}, which cibuildwheel's settings name: {reason}",
            "Give it a value of your own, with TEST_ENVIRONMENT for a variable of the tests:\n"
            f"CIBW_INHERIT=environment-windows CIBW_ENVIRONMENT_WINDOWS='{name}=VALUE'",
        )
    return variables
