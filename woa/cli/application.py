"""The tree of commands. Imports cost up to 200 ms each, so only the chosen one is loaded."""

import importlib
from typing import Any

import typer
from typer.core import TyperGroup, TyperOption

from woa import __version__
from woa.cli import output
from woa.cli.help import Group, Root, add_examples, drop_notation

_MODULES = {
    "init": ["init"],
    "doctor": ["doctor"],
    "bootstrap": ["build"],
    "build": ["build"],
    "test": ["testing"],
    "status": ["status"],
    "clean": ["clean"],
    "recipes": ["recipes"],
    "toolchain": ["toolchain", "toolchain_env", "toolchain_export"],
    "cc": ["cc_help"],
    "c++": ["cc_help"],
    "run": ["run"],
    "device": ["device"],
    "python": ["python"],
    "audit": ["audit"],
    "bundle": ["bundle"],
    "patch": ["patch"],
    "zip": ["zip"],
    "wheel": ["wheel_build", "wheel"],
    "wheelhouse": ["wheelhouse"],
    "explain": ["explain"],
    "completion": ["completion"],
}
_GROUPS = {
    "toolchain": "Install pinned tools, and hand the toolchain to other build systems.",
    "device": "Look after a device.",
    "bundle": "Carry a recipe's downloads to another machine.",
    "patch": "Apply patch files.",
    "zip": "Mend Bazel's runfiles zips.",
    "wheel": "Build, test, fix and audit wheels.",
}


def application(first_word: str = "") -> Any:
    """The root command, with the command that `first_word` names, or else with all."""
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
    app = typer.Typer(
        cls=Root, add_completion=False, rich_markup_mode=None, context_settings=settings
    )
    app.callback(invoke_without_command=True)(_woa)
    loaded = set()
    for name in [first_word] if first_word in _MODULES else _MODULES:
        parent = app
        if name in _GROUPS:
            parent = typer.Typer(cls=Group, help=_GROUPS[name], rich_markup_mode=None)
            app.add_typer(parent, name=name)
        for module in _MODULES[name]:
            if module not in loaded:
                loaded.add(module)
                parent.add_typer(importlib.import_module(f"woa.cli.{module}").commands)
    root = typer.main.get_command(app)
    _equip(root, "")
    return root


def _woa(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Build and test software for Windows on Arm."""
    if version:
        print(f"woa {__version__}")
        raise typer.Exit


def _equip(command: Any, path: str) -> None:
    """Give a command, and those below it, what all of them have."""
    # After `woa cc`, -v is the compiler's.
    if path not in ("cc", "c++"):
        command.params += [
            _volume_option("verbose", "Show each command that woa runs, and what it prints."),
            _volume_option("quiet", "Show no progress: only results, warnings and errors."),
        ]
    if isinstance(command, TyperGroup):
        for name, below in command.commands.items():
            _equip(below, f"{path} {name}".strip())
    else:
        add_examples(command, path)
        for parameter in command.params:
            drop_notation(parameter)


def _volume_option(volume: output.Volume, text: str) -> TyperOption:
    def note(context: object, option: object, given: bool) -> None:
        if given:
            output.set_volume(volume)

    return TyperOption(
        param_decls=[f"-{volume[0]}", f"--{volume}"],
        is_flag=True,
        default=False,
        expose_value=False,
        callback=note,
        help=text,
    )
