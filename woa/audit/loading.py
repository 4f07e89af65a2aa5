"""Why Windows would refuse binaries that are whole, for the right machine and have their DLLs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from woa.audit.binary import Binary, first_few
from woa.audit.manifests import manifest_findings
from woa.errors import Finding
from woa.formats.windows_dlls import is_redistributable, is_windows_dll, loader_name, python_version

_MOST_FORWARDS = 16
ByName = Mapping[str, list[Binary]]


def is_manifest(name: str, size: int) -> bool:
    """Whether a file is a manifest of its own, which the audit reads whole."""
    return name.lower().endswith(".manifest") and size <= 1 << 20


def load_findings(
    binaries: Sequence[Binary],
    manifests: Mapping[str, bytes],
    is_optional: Callable[[Binary], bool] = lambda _: False,
) -> Iterator[Finding]:
    """`manifests` are the files that `is_manifest` picks. An optional file may lack symbols."""
    by_name: dict[str, list[Binary]] = defaultdict(list)
    for binary in binaries:
        by_name[binary.file.lower()].append(binary)
    beside = {name.lower(): manifest for name, manifest in manifests.items()}
    files = {*by_name, *(name.rpartition("/")[2] for name in beside)}
    for binary in binaries:
        for id, reason, fix in binary.faults:
            yield Finding(id, "error", f"Windows will not load {binary.name}: {reason}", fix)
        manifest = binary.manifest
        if manifest is None and binary.is_program:
            manifest = beside.get(f"{binary.name.lower()}.manifest")
        if manifest is not None:
            yield from manifest_findings(binary.name, manifest, binary.machines, files)
        yield from _symbol_findings(binary, by_name, is_optional)


def _symbol_findings(
    user: Binary, by_name: ByName, is_optional: Callable[[Binary], bool]
) -> Iterator[Finding]:
    for dll, symbols in user.symbols.items():
        candidates = _candidates(dll, user, by_name)
        lacking = [[name for name in symbols if not _has(it, name, by_name)] for it in candidates]
        if lacking and all(lacking):
            yield Finding(
                "missing-symbol",
                "warning" if is_optional(user) else "error",
                f"{candidates[0].name} lacks {first_few(lacking[0])}, which {user.name} imports",
                f"Ship the build of {dll} that {user.file} was linked against.",
            )


def _candidates(dll: str, user: Binary, by_name: ByName) -> list[Binary]:
    """The whole files that may serve as `dll`: the one beside `user`, or else any of that name."""
    files = by_name.get(loader_name(dll), [])
    beside = [file for file in files if file.folder.lower() == user.folder.lower()]
    if not beside and is_windows_dll(dll):
        return []
    return [file for file in beside or files if file.exports is not None]


def _has(dll: Binary, symbol: str, by_name: ByName, depth: int = 0) -> bool:
    """Whether a DLL exports a symbol, and the DLL to which it forwards that one does too."""
    if not dll.exports or symbol not in dll.exports or depth > _MOST_FORWARDS:
        return False
    if not (forward := dll.exports.forwards.get(symbol)):
        return True
    target, _, name = forward.rpartition(".")
    if candidates := _candidates(target, dll, by_name):
        return any(_has(it, name, by_name, depth + 1) for it in candidates)
    return is_windows_dll(target) or is_redistributable(target) or bool(python_version(target))
