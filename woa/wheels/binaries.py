"""Whether the binaries in a wheel will load into the Python that its tags name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from packaging.tags import Tag

from woa.errors import Finding
from woa.formats import windows_dlls as dlls
from woa.formats.binaries import LOADABLE, OTHER_FORMATS, unsuited
from woa.wheels.wheel import Wheel

_PYTHON_DLL = re.compile(r"python(\d)(\d*)(t?)\.dll")
_TAGGED_EXTENSION = re.compile(r"(.+)\.(cp\d+t?-win\w+)\.pyd", re.IGNORECASE)
_USERS_NAMED = 3


@dataclass(slots=True)
class Binary:
    """A binary in a wheel, and the DLLs that it needs at load or later."""

    name: str
    machines: set[str]
    imports: list[str] = field(default_factory=list)
    delayed: list[str] = field(default_factory=list)


def binary_findings(
    wheel: Wheel, binaries: list[Binary], external_dlls: Sequence[str]
) -> Iterator[Finding]:
    for platform in sorted({tag.platform for tag in wheel.tags}):
        if platform not in (*LOADABLE, "any"):
            yield Finding(
                "not-windows",
                "warning",
                f"{platform} is not a Windows tag, and woa reads only Windows binaries",
                "Check the others with that platform's own tool.",
            )
        for binary in binaries:
            yield from _machine_findings(binary, platform)
    yield from _suffix_findings(wheel, binaries)
    users: dict[str, list[str]] = defaultdict(list)
    spelled: dict[str, str] = {}
    for binary in binaries:
        for name in binary.imports + binary.delayed:
            note = "" if name in binary.imports else " (delay-loaded)"
            users[dlls.loader_name(name)].append(binary.name + note)
            spelled.setdefault(dlls.loader_name(name), name)
    present = {binary.name.rpartition("/")[2].lower() for binary in binaries}
    for key, names in sorted(users.items()):
        more = f" and {len(names) - _USERS_NAMED} more" if len(names) > _USERS_NAMED else ""
        needed = f"{spelled[key]}, needed by {', '.join(names[:_USERS_NAMED])}{more},"
        is_external = any(fnmatchcase(key, pattern.lower()) for pattern in external_dlls)
        yield from _dll_findings(wheel, key, needed, key in present, is_external)


def _machine_findings(binary: Binary, platform: str) -> Iterator[Finding]:
    machines = unsuited(binary.machines, platform)
    if not machines or (platform not in LOADABLE and binary.machines <= OTHER_FORMATS):
        return
    # Pure wheels carry launchers and helpers for several machines, and choose among them.
    is_extension = any(_PYTHON_DLL.fullmatch(name.lower()) for name in binary.imports)
    is_fault = platform in LOADABLE or is_extension or binary.name.lower().endswith(".pyd")
    yield Finding(
        "wrong-machine",
        "error" if is_fault else "warning",
        f"{binary.name} is {machines}, but the wheel is tagged {platform}",
        "ARM64EC loads only into x64 programs on Arm. Build it as plain ARM64 or x64."
        if machines == "arm64ec"
        else "Build it for that machine. If the tag is wrong, use 'woa wheel fix --platform'.",
    )


def _suffix_findings(wheel: Wheel, binaries: list[Binary]) -> Iterator[Finding]:
    """Findings for extensions that Python will not find.

    Python imports NAME.pyd, or NAME.TAG.pyd with its own tag, and no other.
    """
    names = {binary.name.lower() for binary in binaries}
    for binary in binaries:
        if not (match := _TAGGED_EXTENSION.fullmatch(binary.name)):
            continue
        for tag in sorted(wheel.tags, key=str):
            python = tag.abi.rstrip("md") if tag.abi.startswith("cp") else tag.interpreter
            right = f"{match[1]}.{python}-{tag.platform}.pyd"
            is_specific = python.startswith("cp") and tag.platform in LOADABLE
            if is_specific and names.isdisjoint([right.lower(), f"{match[1].lower()}.pyd"]):
                yield Finding(
                    "extension-suffix",
                    "error",
                    f"Python {tag} will not find {binary.name}, because of its suffix",
                    f"Name it {right}.",
                )


def _dll_findings(
    wheel: Wheel, name: str, needed: str, is_present: bool, is_external: bool
) -> Iterator[Finding]:
    if dlls.is_debug_runtime(name):
        yield Finding(
            "debug-runtime",
            "error",
            f"{needed} is a debug runtime, which only developers have and nobody may ship",
            "Link the release runtime: /MD in place of /MDd, and no _DEBUG.",
        )
    elif match := _PYTHON_DLL.fullmatch(name):
        if wrong := sorted(str(tag) for tag in wheel.tags if not _provides(tag, *match.groups())):
            yield Finding(
                "wrong-python",
                "error",
                f"{needed} does not belong to the Python of {wrong[0]}",
                "Build with the headers and the import library of the Python that the tag names. "
                "An abi3 wheel links python3.dll.",
            )
    elif is_present or dlls.is_windows_dll(name) or dlls.comes_with_python(name):
        return
    elif dlls.is_redistributable(name):
        yield Finding(
            "redistributable",
            "warning",
            f"{needed} is part of the Visual C++ redistributable, not of Windows",
            "Install the redistributable for the wheel's machine where it runs, or put the DLL "
            "in the wheel.",
        )
    elif not (name.startswith("libpypy") and all(t.interpreter[:2] == "pp" for t in wheel.tags)):
        message = f"{needed} is neither in the wheel nor part of Windows"
        if is_external:
            yield Finding(
                "missing-dll", "warning", message, "Have it on PATH where the wheel is used."
            )
        else:
            fix = "Put it in the wheel, beside what needs it, or link it statically."
            yield Finding("missing-dll", "error", message, fix)


def _provides(tag: Tag, major: str, minor: str, threading: str) -> bool:
    is_free_threaded = tag.abi.endswith("t")
    if not minor:
        return tag.interpreter[2:3] == major and (is_free_threaded or not threading)
    return (
        tag.interpreter[2:] == major + minor
        and not tag.abi.startswith("abi")
        and is_free_threaded == bool(threading)
    )
