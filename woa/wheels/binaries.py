"""Whether the binaries in a wheel will load into the Python that its tags name."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import filterfalse

from packaging.tags import Tag

from woa.errors import Finding
from woa.formats import windows_dlls as dlls
from woa.formats.binaries import LOADABLE, OTHER_FORMATS, unsuited
from woa.wheels.binary import Binary, alternatives, first_few
from woa.wheels.needs import Need, debug_runtime, missing, needs_of, redistributable
from woa.wheels.optional import optional_findings
from woa.wheels.suppliers import Suppliers
from woa.wheels.wheel import Wheel

_TAGGED_EXTENSION = re.compile(r"(.+)\.(cp\d+t?)-(win\w+)\.pyd", re.IGNORECASE)


def binary_findings(
    wheel: Wheel, binaries: list[Binary], external_dlls: Sequence[str], suppliers: Suppliers
) -> Iterator[Finding]:
    platforms = sorted({tag.platform for tag in wheel.tags})
    yield from _suffix_findings(wheel, binaries)
    checked = binaries
    if platforms == ["any"]:
        yield from optional_findings(wheel, list(filter(_suits_its_suffix, binaries)))
        checked = list(filterfalse(_suits_its_suffix, binaries))
    for platform in platforms:
        yield from _machine_findings(checked, platform)
    if len(platforms) == 1 and platforms[0] in LOADABLE:
        spare = alternatives(binaries, platforms[0])
        checked = [binary for binary in checked if binary not in spare]
    absent = []
    for need in needs_of(checked, checked):
        if dlls.is_debug_runtime(need.dll):
            yield debug_runtime(need)
        elif dlls.python_version(need.dll):
            yield from _python_findings(need, wheel.tags)
        elif not (need.is_met or _comes_with_python(need.dll, wheel.tags)):
            absent.append(need)
    yield from _absent_findings(absent, external_dlls, suppliers)


def _suits_its_suffix(binary: Binary) -> bool:
    """Whether it is an extension that only one Python looks for, and that this one can load."""
    match = _TAGGED_EXTENSION.fullmatch(binary.name.lower())
    if not match or unsuited(binary.machines, match[3]):
        return False
    tag = Tag(match[2].rstrip("t"), match[2], match[3])
    versions = filter(None, map(dlls.python_version, binary.imports))
    return all(_provides(tag, *version) for version in versions)


def _machine_findings(binaries: list[Binary], platform: str) -> Iterator[Finding]:
    if platform not in (*LOADABLE, "any"):
        yield Finding(
            "not-windows",
            "warning",
            f"{platform} is not a Windows tag, and woa reads only Windows binaries",
            "Check the others with that platform's own tool.",
        )
    spare, helpers = alternatives(binaries, platform), []
    for binary in binaries:
        machines = unsuited(binary.machines, platform)
        is_foreign = platform not in LOADABLE and binary.machines <= OTHER_FORMATS
        if not machines or is_foreign or binary in spare:
            continue
        if platform in LOADABLE or binary.is_extension:
            yield Finding(
                "wrong-machine",
                "error",
                f"{binary.name} is {machines}, but the wheel is tagged {platform}",
                "ARM64EC loads only into x64 programs on Arm. Build it as plain ARM64 or x64."
                if machines == "arm64ec"
                else "Build it for that machine. "
                "Or, if the tag is wrong:\nwoa wheel fix WHEEL -o DIR --platform TAG",
            )
        else:
            helpers.append(f"{binary.name} is {machines}")
    if helpers:
        yield Finding(
            "wrong-machine",
            "warning",
            f"the wheel is tagged {platform}, but {first_few(helpers)}",
            "If the package needs these, add a build of each for every machine, ARM64 among them.",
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


def _python_findings(need: Need, tags: Collection[Tag]) -> Iterator[Finding]:
    version = dlls.python_version(need.dll)
    if version and (wrong := sorted(str(tag) for tag in tags if not _provides(tag, *version))):
        yield Finding(
            "wrong-python",
            "error",
            f"{need} does not belong to the Python of {wrong[0]}",
            "Build with the headers and the import library of the Python that the tag names. "
            "An abi3 wheel links python3.dll.",
        )


def _comes_with_python(dll: str, tags: Collection[Tag]) -> bool:
    is_pypy = all(tag.interpreter.startswith("pp") for tag in tags)
    return dlls.comes_with_python(dll) or (is_pypy and dll.lower().startswith("libpypy"))


def _absent_findings(
    needs: list[Need], external_dlls: Sequence[str], suppliers: Suppliers
) -> Iterator[Finding]:
    unchecked: dict[str, list[str]] = defaultdict(list)
    for_plugins = []
    for need in needs:
        if suppliers.has(need.dll):
            continue
        if dlls.is_redistributable(need.dll):
            yield redistributable(need, "the wheel")
        elif requirement := suppliers.likely_source(need.dll):
            unchecked[requirement].append(need.dll)
        elif need.users and all(user.is_plugin for user in need.users):
            for_plugins.append(need)
        else:
            yield missing(need, "in the wheel", external_dlls, _put_it_in(suppliers))
    if for_plugins:
        plugins = first_few(sorted({user.name for need in for_plugins for user in need.users}))
        lacking = ", ".join(need.dll for need in for_plugins)
        message = f"the plug-ins {plugins} need what neither the wheel nor Windows has: {lacking}"
        fix = f"Only those plug-ins fail. {_put_it_in(suppliers)}"
        yield Finding("missing-dll", "warning", message, fix)
    for requirement, names in unchecked.items():
        yield Finding(
            "required-dll",
            "warning",
            f"the wheel lacks {first_few(names)}, which by name may come from its requirement "
            + requirement,
            f"To make sure, give this wheel and that of {requirement} to 'woa audit' together.",
        )


def _put_it_in(suppliers: Suppliers) -> str:
    fix = "Put it in the wheel, beside what needs it, or link it statically."
    if suppliers.unseen:
        fix += " If a required wheel has it, give both to 'woa audit'."
    return fix


def _provides(tag: Tag, major: str, minor: str, threading: str) -> bool:
    is_free_threaded = tag.abi.endswith("t")
    if not minor:
        return tag.interpreter[2:3] == major and (is_free_threaded or not threading)
    return (
        tag.interpreter[2:] == major + minor
        and not tag.abi.startswith("abi")
        and is_free_threaded == bool(threading)
    )
