"""The entry point: loads the one command that was asked for, and turns errors into exit codes."""

import errno
import gc
import os
import sys
from typing import Literal, NoReturn

from woa import __version__
from woa.cli import ending
from woa.errors import UsageError, WoaError, from_os_error

_HELP = (["-h"], ["--help"])
_VOLUMES: dict[str, Literal["verbose", "quiet"]] = {
    "-v": "verbose",
    "--verbose": "verbose",
    "-q": "quiet",
    "--quiet": "quiet",
}


def main() -> NoReturn:
    # Imports make many objects and no garbage. Looking for it would take a tenth of a short run.
    gc.set_threshold(100_000)
    ending.prepare()
    code = execute(sys.argv[1:])
    gc.freeze()
    ending.leave(code)


def execute(arguments: list[str]) -> int:
    from woa.cli import output

    output.set_volume("normal")
    while arguments and arguments[0] in _VOLUMES:
        output.set_volume(_VOLUMES[arguments[0]])
        arguments = arguments[1:]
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
    if arguments[:1] in (["cc"], ["c++"]) and arguments[1:] not in _HELP:
        # Every argument is the compiler's, and a build calls this for each file.
        from woa.cli.cc import compile_and_link

        return compile_and_link(arguments[0], arguments[1:])
    if arguments[:1] == ["run"]:
        from woa.cli.run_program import plain_request, run_and_report

        if request := plain_request(arguments[1:]):
            return run_and_report(request)
    import typer

    from woa.cli.application import application

    if instruction := os.environ.get("_WOA_COMPLETE"):
        from woa.cli.completion import answer

        return answer(application(), instruction)
    root = application(*arguments[:1])
    try:
        # Not `root.main`: that expands globs on Windows, Bazel's too, and hides Ctrl-C.
        with root.make_context("woa", arguments or ["--help"]) as context:
            root.invoke(context)
    except typer.Exit as end:
        return end.exit_code
    except typer.TyperException as error:
        where = getattr(getattr(error, "ctx", None), "command_path", "woa")
        raise UsageError("bad-option", error.format_message(), f"{where} --help") from error
    return 0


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
    if isinstance(error, UnicodeEncodeError) and error.encoding != "utf-8":
        message = f"this locale's encoding cannot hold {error.object[error.start : error.end]!a}"
        return UsageError("bad-encoding", message, "Set PYTHONUTF8=1, or use a UTF-8 locale.")
    return WoaError(
        "internal",
        f"internal error: {error!r}",
        "This is a fault in woa. Set WOA_TRACEBACK=1, run it again and report what it prints.",
    )
