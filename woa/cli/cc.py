"""woa cc and woa c++. A build calls these for each file, so they do without typer."""

import re
from pathlib import Path

from woa.cli import output
from woa.cli.progress import Console
from woa.errors import UsageError
from woa.store.pins import load_pins
from woa.store.store import Store
from woa.system.host import this_host
from woa.system.process import Command, run
from woa.toolchain.mingw.compiler import Mingw
from woa.toolchain.mingw.resinator import build_resinator
from woa.toolchain.toolchain import choose_toolchain, prepare, prepare_to_compile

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
    code = run(Command([toolchain.tool(name), *arguments]), attached=True, check=False).returncode
    return code if code >= 0 else 128 - code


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
