"""The toolchain as a Meson cross file."""

from collections.abc import Mapping
from pathlib import PurePath

from woa.toolchain import binutils
from woa.toolchain.export.header import HEADER
from woa.toolchain.toolchain import Toolchain

Settings = Mapping[str, object]

CROSS_FILE = "cross.ini"
_MESON_TOOLS = {
    "mingw": {"c": "cc", "cpp": "c++", "ar": "ar", "windres": "windres", "dlltool": "dlltool"},
    "clang-cl": {
        "c": "clang-cl",
        "cpp": "clang-cl",
        "c_ld": "lld-link",
        "cpp_ld": "lld-link",
        "ar": "llvm-lib",
        "windres": "llvm-rc",
    },
}


def meson_cross_file(
    toolchain: Toolchain,
    runner: PurePath | None = None,
    options: Settings | None = None,
    properties: Settings | None = None,
) -> str:
    """The file's text. `runner` is a program that runs the target's programs."""
    programs = {key: toolchain.tool(name) for key, name in _MESON_TOOLS[toolchain.flavour].items()}
    programs |= {name: toolchain.tool(name) for name in binutils.NAMES}
    if runner:
        programs["exe_wrapper"] = runner
    cpu = toolchain.target.cpu
    sections: dict[str, Settings | None] = {
        "binaries": programs,
        "host_machine": {"system": "windows", "cpu_family": cpu, "cpu": cpu, "endian": "little"},
        "properties": {"needs_exe_wrapper": True, **(properties or {})},
        "built-in options": options,
    }
    return HEADER + "\n".join(
        _section(title, values) for title, values in sections.items() if values
    )


def _section(title: str, values: Settings) -> str:
    return f"[{title}]\n" + "".join(f"{key} = {_literal(value)}\n" for key, value in values.items())


def _literal(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    text = value.as_posix() if isinstance(value, PurePath) else str(value)
    # A cross file has no escapes, but a string in three quotes may hold one.
    quote = "'''" if "'" in text else "'"
    return f"{quote}{text}{quote}"
