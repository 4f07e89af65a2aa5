"""Has a Python make its own venv. For one that cannot run here, `venv.py` writes the files."""

from woa.system.pip import Venv
from woa.system.process import Argv


def venv_command(python: Argv, venv: Venv, with_pip: bool = True) -> Argv:
    """The command with which `python` makes `venv` afresh."""
    options = [] if with_pip else ["--without-pip"]
    return [*python, "-m", "venv", "--clear", *options, venv.root]
