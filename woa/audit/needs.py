"""The DLLs that binaries need beyond Windows' own, and the findings on those that are absent."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from woa.audit.binary import Binary, first_few
from woa.errors import Finding
from woa.formats.windows_dlls import is_windows_dll, loader_name


@dataclass
class Need:
    """A DLL, the binaries that import it, and the files of its name."""

    dll: str
    files: list[Binary]
    users: list[Binary] = field(default_factory=list)
    delayed_users: list[Binary] = field(default_factory=list)

    def __str__(self) -> str:
        names = [user.name for user in self.users]
        names += [f"{user.name} (delay-loaded)" for user in self.delayed_users]
        return f"{self.dll}, needed by {first_few(names)},"


def needs_of(users: Iterable[Binary], present: Iterable[Binary]) -> list[Need]:
    """What `users` import, in the order of the DLLs' names."""
    files: dict[str, list[Binary]] = defaultdict(list)
    for binary in present:
        files[binary.file.lower()].append(binary)
    needs: dict[str, Need] = {}
    for user in users:
        for dll in dict.fromkeys(user.imports + user.delayed):
            need = needs.setdefault(loader_name(dll), Need(dll, files[loader_name(dll)]))
            (need.users if dll in user.imports else need.delayed_users).append(user)
    return [needs[key] for key in sorted(needs) if not is_windows_dll(key)]


def loaded_by(
    roots: Iterable[Binary], present: Iterable[Binary], *, anywhere: bool = False
) -> set[Binary]:
    """The roots, and the DLLs that they load from their own folders, or from `anywhere`."""

    def place(binary: Binary) -> str:
        return "" if anywhere else binary.folder.lower()

    unreached: dict[tuple[str, str], list[Binary]] = defaultdict(list)
    for binary in present:
        unreached[place(binary), binary.file.lower()].append(binary)
    reached = list(roots)
    # The list grows, as DLLs have their own imports.
    for binary in reached:
        for dll in binary.imports + binary.delayed:
            reached += unreached.pop((place(binary), loader_name(dll)), ())
    return set(reached)


def debug_runtime(need: Need) -> Finding:
    return Finding(
        "debug-runtime",
        "error",
        f"{need} is a debug runtime, which only developers have and nobody may ship",
        "Link the release runtime: /MD in place of /MDd, and no _DEBUG.",
    )


def redistributable(need: Need, container: str) -> Finding:
    return Finding(
        "redistributable",
        "warning",
        f"{need} is part of the Visual C++ redistributable, not of Windows",
        f"Install the redistributable where it runs, or put the DLL in {container}.",
    )


def missing(need: Need, place: str, external_dlls: Sequence[str], fix: str) -> Finding:
    """An error, unless the DLL is declared as external or nothing needs it in order to load."""
    message = f"{need} is neither {place} nor part of Windows"
    if any(fnmatchcase(loader_name(need.dll), pattern.lower()) for pattern in external_dlls):
        return Finding("missing-dll", "warning", message, "Have it on PATH where it is needed.")
    if not need.users:
        return Finding("missing-dll", "warning", message, f"Only a call into it fails. {fix}")
    return Finding("missing-dll", "error", message, fix)
