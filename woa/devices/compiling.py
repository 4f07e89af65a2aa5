"""Compiles the small C programs that devices need, with zig and no C runtime."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from woa.system.files import scratch_folder
from woa.system.host import Host
from woa.system.process import Command, run
from woa.system.progress import Reporter
from woa.toolchain.targets import TARGETS

COMPILE = ("-c", "-O2", "-ffreestanding", "-fno-stack-protector")
_WINDOWS_FUNCTION = re.compile(r"\b(?:[A-Z][a-z]|lstr)\w+(?=[(,])")


class ZigCompiler:
    """zig, and an empty folder in which it runs."""

    def __init__(self, zig: Path, folder: Path, host: Host) -> None:
        self.folder = folder
        self._zig = zig
        # The user's CPATH and the like must not shape the result.
        self._env = {
            key: host.environ[key] for key in ("PATH", "SYSTEMROOT") if key in host.environ
        }
        self._env |= dict.fromkeys(
            ("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR", "TEMP"), str(folder)
        )

    def zig(self, *arguments: str | Path) -> None:
        run(Command([self._zig, *arguments], self.folder, self._env))

    def windows_binary(
        self,
        name: str,
        machine: str,
        source: Path,
        options: Sequence[str],
        imports: Mapping[str, Sequence[str]] | None = None,
    ) -> Path:
        """Compile and link one file. `options` are lld-link's, and `imports` are by DLL.

        Functions with Windows' kind of name need no listing: they come from ntdll or kernel32.
        """
        target = TARGETS[machine]
        called = sorted(set(_WINDOWS_FUNCTION.findall(_with_headers(source))))
        native = [function for function in called if re.match("(Nt|Rtl|Ldr)[A-Z]", function)]
        # The first library that has a function gives it.
        dlls = {
            **(imports or {}),
            "ntdll.dll": [*native, "memcpy", "memset"],
            "kernel32.dll": [function for function in called if function not in native],
        }
        for dll, functions in dlls.items():
            definition = "\n".join([f"LIBRARY {dll}", "EXPORTS", *functions, ""])
            (self.folder / "a.def").write_text(definition)
            self.zig("dlltool", "-m", target.dlltool_machine, "-d", "a.def", "-l", f"{dll}.lib")
        triple = f"--target={target.cpu}-windows-gnu"
        self.zig("cc", triple, *COMPILE, "-mno-stack-arg-probe", source, "-o", "a.obj")
        libraries = [f"{dll}.lib" for dll in dlls]
        self.zig("lld-link", "-nodefaultlib", f"-out:{name}", *options, "a.obj", *libraries)
        return self.folder / name


@contextmanager
def zig_compiler(
    parent: Path, host: Host, reporter: Reporter, offline: bool
) -> Iterator[ZigCompiler]:
    """A compiler whose folder lies in `parent`, so that its results can be renamed into place."""
    zig = _zig(host, reporter, offline)
    with scratch_folder(parent) as folder:
        yield ZigCompiler(zig, folder, host)


def _with_headers(source: Path) -> str:
    text = source.read_text()
    headers = re.findall(r'#include "(.*)"', text)
    return "".join([text, *((source.parent / header).read_text() for header in headers)])


def _zig(host: Host, reporter: Reporter, offline: bool) -> Path:
    from woa.store.pins import load_pins
    from woa.store.store import Store

    store = Store(host.home, offline=offline, reporter=reporter)
    return store.install([load_pins().find("zig", host.name)])[0].root / f"zig{host.exe}"
