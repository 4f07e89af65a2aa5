"""The entry point: loads the one command that was asked for, and turns errors into exit codes."""

import errno
import importlib
import os
import sys
from typing import TYPE_CHECKING, NoReturn

from woa import __version__
from woa.cli import ending
from woa.errors import UsageError, WoaError, from_os_error

if TYPE_CHECKING:
    import typer

# Imports cost up to 200 ms each, so only the modules of the chosen command are loaded.
_MODULES = {
    "doctor": ["doctor"],
    "bootstrap": ["build"],
    "build": ["build"],
    "test": ["testing"],
    "status": ["status"],
    "clean": ["clean"],
    "recipes": ["recipes"],
    "init": ["init"],
    "toolchain": ["toolchain", "toolchain_env", "toolchain_export"],
    "cc": ["cc"],
    "c++": ["cc"],
    "run": ["run"],
    "python": ["python"],
    "audit": ["audit"],
    "bundle": ["bundle"],
    "patch": ["patch"],
    "zip": ["zip"],
    "wheel": ["wheel_build", "wheel"],
    "wheelhouse": ["wheelhouse"],
    "explain": ["explain"],
}
_GROUPS = {
    "toolchain": "Install pinned tools, and hand the toolchain to other build systems.",
    "bundle": "Carry a recipe's downloads to another machine.",
    "patch": "Apply patch files.",
    "zip": "Mend Bazel's runfiles zips.",
    "wheel": "Build, test, fix and audit wheels.",
}


def main() -> NoReturn:
    ending.prepare()
    ending.leave(execute(sys.argv[1:]))


def execute(arguments: list[str]) -> int:
    from woa.cli import output

    output.begin(arguments)
    try:
        return _dispatch(arguments)
    except KeyboardInterrupt:
        return output.interrupted()
    except BrokenPipeError:
        return 1
    except Exception as error:
        if os.environ.get("WOA_TRACEBACK"):
            raise
        # Python and libraries wrap a Ctrl-C that comes at a bad moment in another error.
        if ending.was_interrupted():
            return output.interrupted()
        return output.failed(_as_woa_error(error))


def _dispatch(arguments: list[str]) -> int:
    if arguments == ["--version"]:
        print(f"woa {__version__}")
        return 0
    if arguments[:1] in (["cc"], ["c++"]):
        # Every argument is the compiler's, --help too, and a build calls this for each file.
        from woa.cli.cc import compile_and_link

        return compile_and_link(arguments[0], arguments[1:])
    import typer

    try:
        command = typer.main.get_command(_application(arguments))
        # Not `command.main`: that expands globs on Windows, Bazel's too, and hides Ctrl-C.
        with command.make_context("woa", arguments or ["--help"]) as context:
            command.invoke(context)
    except typer.Exit as end:
        return end.exit_code
    except typer.TyperException as error:
        where = getattr(getattr(error, "ctx", None), "command_path", "woa")
        raise UsageError("bad-option", error.format_message(), f"See '{where} --help'.") from error
    return 0


def _application(arguments: list[str]) -> "typer.Typer":
    import typer

    app = typer.Typer(add_completion=False, rich_markup_mode=None)

    @app.callback(invoke_without_command=True)
    def woa(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
        """Get software built for Windows on Arm."""
        if version:
            print(f"woa {__version__}")
            raise typer.Exit

    loaded = set()
    named = [name for name in arguments[:1] if name in _MODULES]
    for name in named or _MODULES:
        parent = app
        if name in _GROUPS:
            parent = typer.Typer(help=_GROUPS[name], rich_markup_mode=None)
            app.add_typer(parent, name=name)
        for module in _MODULES[name]:
            if module not in loaded:
                loaded.add(module)
                parent.add_typer(importlib.import_module(f"woa.cli.{module}").commands)
    return app


def _as_woa_error(error: Exception) -> WoaError:
    if isinstance(error, WoaError):
        return error
    # Before Python 3.13, Path.resolve hides a loop of links in a RuntimeError.
    cause = error.__context__ if isinstance(error, RuntimeError) else error
    if isinstance(cause, OSError) and cause.errno == errno.ELOOP:
        message = f"{cause.filename} is a link that leads back to itself"
        return UsageError("link-loop", message, "Delete that link, or point it at a file.")
    if isinstance(error, OSError):
        return from_os_error(error)
    if isinstance(error, MemoryError):
        return WoaError("out-of-memory", "out of memory", "Close other programs, and try again.")
    return WoaError(
        "internal",
        f"internal error: {error!r}",
        "This is a fault in woa. Set WOA_TRACEBACK=1, run it again and report what it prints.",
    )
