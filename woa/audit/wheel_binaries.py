"""Whether the binaries in a wheel will load into the Python that its tags name."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse

from packaging.tags import Tag

from woa.audit.binary import (
    NO_HEADER,
    Binary,
    alternatives,
    damage_findings,
    first_few,
    installed_path,
)
from woa.audit.extensions import (
    TAGGED_EXTENSION,
    init_findings,
    optional_findings,
    suffix_findings,
)
from woa.audit.loading import load_findings
from woa.audit.needs import Need, debug_runtime, loaded_by, missing, needs_of, redistributable
from woa.audit.python_code import PythonCode
from woa.audit.suppliers import Suppliers
from woa.errors import Finding
from woa.formats import windows_dlls as dlls
from woa.formats.binaries import LOADABLE, OTHER_FORMATS, unsuited
from woa.wheels.wheel import Wheel

# From this version on, the builds with a GIL have python3t.dll too.
_FIRST_WITH_ABI3T = 15


class BinaryCheck:
    """The checks of one wheel's binaries. `audit_wheel` explains the arguments."""

    def __init__(
        self,
        wheel: Wheel,
        external_dlls: Sequence[str],
        suppliers: Suppliers,
        excuse_optional: bool,
    ) -> None:
        self._tags = wheel.tags
        self._code = PythonCode(wheel)
        self._external_dlls = external_dlls
        self._suppliers = suppliers
        self._excuse_optional = excuse_optional

    def findings(self, binaries: list[Binary], manifests: Mapping[str, bytes]) -> Iterator[Finding]:
        platforms = sorted({tag.platform for tag in self._tags})
        yield from suffix_findings(self._tags, binaries)
        checked = binaries
        if platforms == ["any"]:
            yield from optional_findings(list(filter(_suits_its_suffix, binaries)), self._code)
            checked = list(filterfalse(_suits_its_suffix, binaries))
        for platform in platforms:
            yield from _machine_findings(checked, platform)
        if len(platforms) == 1 and platforms[0] in LOADABLE:
            spare = alternatives(binaries, platforms[0])
            checked = [binary for binary in checked if binary not in spare]
        yield from self._dll_findings([binary for binary in checked if binary.machines])
        # A pure wheel's launchers and libraries are for whichever machine can load them.
        for platform in LOADABLE if platforms == ["any"] else LOADABLE.keys() & platforms:
            suited = [binary for binary in checked if not unsuited(binary.machines, platform)]
            yield from load_findings(suited, manifests, lambda it: self._is_excused(it, checked))
        yield from init_findings(checked, self._code)
        for binary in binaries:
            # Outside a wheel for Windows, a stray .exe or .dll is as likely to be test data.
            is_stray = binary.damage == NO_HEADER and LOADABLE.keys().isdisjoint(platforms)
            for finding in damage_findings([binary]):
                is_excused = is_stray and not binary.is_module
                yield replace(finding, severity="warning") if is_excused else finding

    def _dll_findings(self, binaries: list[Binary]) -> Iterator[Finding]:
        roots = [binary for binary in binaries if binary.is_program or binary.is_module]
        started, absent = loaded_by(roots, binaries), []
        for need in needs_of(binaries, binaries):
            if dlls.is_debug_runtime(need.dll):
                yield debug_runtime(need)
            elif dlls.python_version(need.dll):
                yield from _python_findings(need, self._tags)
            elif _comes_with_python(need.dll, self._tags):
                continue
            elif not need.files:
                absent.append(need)
            elif users := [it for it in need.users if it in started and self._misses(it, need)]:
                # An extension beside the DLL may have loaded it by then.
                folders = {file.folder for file in need.files}
                if not any(root.is_module and root.folder in folders for root in roots):
                    absent.append(replace(need, users=users, delayed_users=[]))
        yield from self._absent_findings(absent, binaries)

    def _misses(self, user: Binary, need: Need) -> bool:
        """Whether the DLL is in another folder than its user, and nothing leads Windows there."""
        if any(file.folder.lower() == user.folder.lower() for file in need.files):
            return False
        # Scripts lie beside python.exe or on PATH, and a namespace has other wheels' code too.
        if any(".data/" in installed_path(file.name) for file in need.files):
            return False
        top, is_nested, _ = installed_path(user.name).partition("/")
        if is_nested and f"{top}/__init__.py" not in self._code.files:
            return False
        return not self._code.may_find_dlls

    def _is_excused(self, user: Binary, binaries: list[Binary]) -> bool:
        """Whether only extensions that the wheel's code does without will load a binary."""
        if not self._excuse_optional:
            return False
        roots = [
            root
            for root in binaries
            if (root.is_module or root.is_program)
            and user in loaded_by([root], binaries, anywhere=True)
        ]
        return bool(roots) and all(it.is_module and self._code.is_optional(it) for it in roots)

    def _absent_findings(self, needs: list[Need], binaries: list[Binary]) -> Iterator[Finding]:
        suppliers = self._suppliers
        unchecked: dict[str, list[str]] = defaultdict(list)
        for_plugins = []
        for need in needs:
            if not need.files and suppliers.has(need.dll):
                continue
            place, fix = "in the wheel", _put_it_in(suppliers)
            if need.files:
                place = "in the same folder"
                fix = (
                    f"Move {need.files[0].name} there, or call os.add_dll_directory on its folder."
                )
            if dlls.is_redistributable(need.dll):
                yield redistributable(need, "the wheel")
            elif not need.files and (requirement := suppliers.likely_source(need.dll)):
                unchecked[requirement].append(need.dll)
            elif need.users and all(user.is_plugin for user in need.users):
                for_plugins.append(need)
            else:
                finding = missing(need, place, self._external_dlls, fix)
                if need.users and all(self._is_excused(user, binaries) for user in need.users):
                    fix = f"The wheel's code does without that module. {finding.fix}"
                    finding = replace(finding, severity="warning", fix=fix)
                yield finding
        if for_plugins:
            yield _plugin_finding(for_plugins, suppliers)
        for requirement, names in unchecked.items():
            yield Finding(
                "required-dll",
                "warning",
                f"the wheel lacks {first_few(names)}, which by name may come from its requirement "
                + requirement,
                f"To make sure, give this wheel and that of {requirement} to 'woa audit' together.",
            )


def _suits_its_suffix(binary: Binary) -> bool:
    """Whether it is an extension that only one Python looks for, and that this one can load."""
    match = TAGGED_EXTENSION.fullmatch(binary.name.lower())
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


def _python_findings(need: Need, tags: Collection[Tag]) -> Iterator[Finding]:
    version = dlls.python_version(need.dll)
    if version and (wrong := sorted(str(tag) for tag in tags if not _provides(tag, *version))):
        yield Finding(
            "wrong-python",
            "error",
            f"{need} does not belong to the Python of {wrong[0]}",
            "Build with the headers and the import library of the Python that the tag names. "
            "An abi3 wheel links python3.dll, and an abi3t wheel python3t.dll.",
        )


def _comes_with_python(dll: str, tags: Collection[Tag]) -> bool:
    is_pypy = all(tag.interpreter.startswith("pp") for tag in tags)
    return dlls.comes_with_python(dll) or (is_pypy and dll.lower().startswith("libpypy"))


def _plugin_finding(needs: list[Need], suppliers: Suppliers) -> Finding:
    plugins = first_few(sorted({user.name for need in needs for user in need.users}))
    lacking = ", ".join(need.dll for need in needs)
    message = f"the plug-ins {plugins} need what neither the wheel nor Windows has: {lacking}"
    fix = f"Only those plug-ins fail. {_put_it_in(suppliers)}"
    return Finding("missing-dll", "warning", message, fix)


def _put_it_in(suppliers: Suppliers) -> str:
    fix = "Put it in the wheel, beside what needs it, or link it statically."
    if suppliers.unseen:
        fix += " If a required wheel has it, give both to 'woa audit'."
    return fix


def _provides(tag: Tag, major: str, minor: str, threading: str) -> bool:
    is_free_threaded = tag.abi.endswith("t")
    if not minor:
        oldest = tag.interpreter[3:]
        has_abi3t = is_free_threaded or (oldest.isdigit() and int(oldest) >= _FIRST_WITH_ABI3T)
        return tag.interpreter[2:3] == major and (has_abi3t if threading else not is_free_threaded)
    return (
        tag.interpreter[2:] == major + minor
        and not tag.abi.startswith("abi")
        and is_free_threaded == bool(threading)
    )
