"""woa cc and woa c++. A build calls these for each file, so they do without typer."""

import re
from contextlib import suppress
from pathlib import Path

from woa.cli import cc_shortcut, output
from woa.cli.progress import Console
from woa.errors import UsageError, WoaError
from woa.store.pins import OWN_PINS, load_pins
from woa.store.store import Store
from woa.system.files import write_file
from woa.system.host import this_host
from woa.system.process import Command, run
from woa.system.resources import PACKAGE
from woa.toolchain.mingw.compiler import Mingw
from woa.toolchain.mingw.resinator import build_resinator
from woa.toolchain.mingw.runtime import missing_files
from woa.toolchain.toolchain import Toolchain, choose_toolchain, prepare, prepare_to_compile

_OWN_OPTIONS = {"--flavour": "mingw", "--sdk": "xwin"}  # each with an example of its value
_NO_LINK = {"-c", "-E", "-S", "-M", "-MM", "-fsyntax-only", "-###", "--help", "--version", "-help"}
_QUESTIONS = ("-v", "-dump", "-print-", "--print-")
_CXX_LIBRARIES = {"-lc++", "-lstdc++", "-lsupc++", "--driver-mode=g++"}


def compile_and_link(name: str, arguments: list[str]) -> int:
    own, arguments = _own_options(arguments)
    host, console = this_host(), Console()
    sdk = Path(own["--sdk"]) if "--sdk" in own else None
    toolchain = choose_toolchain(host, load_pins(), flavour=own.get("--flavour"), sdk=sdk)
    store = Store(host.home, reporter=console)
    asked = re.fullmatch(r"--?print-prog-name=(.*)", " ".join(arguments))
    if asked and asked[1] in toolchain.wrappers:
        prepare(toolchain, store, console, cxx=asked[1] == "c++")
        if asked[1] in ("rc", "windres") and isinstance(toolchain.compiler, Mingw):
            build_resinator(toolchain.compiler, console)
        output.say_verbatim(str(toolchain.tool(asked[1])))
        return 0
    if _NO_LINK.intersection(arguments) or all(word.startswith(_QUESTIONS) for word in arguments):
        prepare_to_compile(toolchain, store)
    else:
        cxx = name == "c++" or not _CXX_LIBRARIES.isdisjoint(arguments)
        prepare(toolchain, store, console, cxx=cxx)
    if not own:
        _keep_shortcut(toolchain)
    code = run(Command([toolchain.tool(name), *arguments]), attached=True, check=False).returncode
    return code if code >= 0 else 128 - code


def _keep_shortcut(toolchain: Toolchain) -> None:
    mingw, host = toolchain.compiler, toolchain.host
    # On Windows the default flavour changes when Visual Studio is installed.
    if not isinstance(mingw, Mingw) or (host.is_windows and not host.environ.get("WOA_FLAVOUR")):
        return
    # A folder's time changes when a file in it is added or deleted.
    files = [mingw.zig, mingw.header_map, mingw.own_headers, toolchain.folder, toolchain.tool("ld")]
    files += [OWN_PINS, *PACKAGE.glob("toolchain/*.py")]
    files += [*PACKAGE.glob("toolchain/mingw/*.py"), *PACKAGE.glob("toolchain/mingw/*/*.[chS]*")]
    if can_link := not missing_files(mingw, cxx=False):
        files.append(mingw.libraries)
    wrappers = {name: toolchain.wrappers[name].own_arguments for name in ("cc", "c++")}
    # A home that is read-only only loses the shortcut.
    with suppress(OSError, WoaError):
        record = cc_shortcut.record(wrappers, sorted(map(str, files)), can_link=can_link)
        write_file(Path(cc_shortcut.record_path()), record)


def _own_options(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    """Split woa's options, which come first, from the compiler's."""
    own, rest = {}, list(arguments)
    while rest and rest[0].partition("=")[0] in _OWN_OPTIONS:
        option, _, value = rest.pop(0).partition("=")
        if not (value or rest):
            example = f"For example:\nwoa cc {option} {_OWN_OPTIONS[option]} hello.c"
            raise UsageError("bad-option", f"{option} needs a value", example)
        own[option] = value or rest.pop(0)
    return own, rest
