"""What a wheel's Python code does with its extensions: how it imports them and finds their DLLs."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from functools import cached_property

from woa.audit.binary import Binary, installed_path
from woa.formats.zip.content import Content
from woa.formats.zip.layout import Member
from woa.formats.zip.reader import DamagedZip
from woa.wheels.wheel import Wheel

_LARGEST_SOURCE = 4 << 20
_TESTS = re.compile(r"(^|/)tests?/")
_FINDS_DLLS = re.compile(
    rb"add_dll_directory|(Add|Set)DllDirectory|(C|Win)DLL|LoadLibrary|load_library|['\"]PATH['\"]"
)
# A DLL that fails to load raises a plain ImportError, so ModuleNotFoundError does not catch it.
_CATCHES = {"ImportError", "Exception", "BaseException"}
_IMPORTERS = {"import_module", "__import__"}


class _Guard(IntEnum):
    """What surrounds an import. Only after CAUGHT is the program seen to go on if it fails."""

    NONE = 0
    TRIED = 1
    CAUGHT = 2


class PythonCode:
    """Reads a wheel's sources on demand. Its tests and its unreadable files are passed over."""

    def __init__(self, wheel: Wheel) -> None:
        self._wheel = wheel
        self._imports: dict[Binary, list[_Guard]] = {}

    @cached_property
    def files(self) -> set[str]:
        """The paths below site-packages."""
        return {installed_path(member.name) for member in self._wheel}

    @cached_property
    def may_find_dlls(self) -> bool:
        """Whether any code may add a folder to the search for DLLs, or load a DLL by its path."""
        is_compiled = any(re.search(r"(^|/)__init__\.(.*\.)?py[cd]$", name) for name in self.files)
        sources = self._sources(self._wheel)
        return is_compiled or any(_FINDS_DLLS.search(source) for _, source in sources)

    def is_imported(self, extension: Binary) -> bool:
        return bool(self._imports_of(extension))

    def is_optional(self, extension: Binary) -> bool:
        """Whether the code imports an extension, and always goes on if that fails."""
        return set(self._imports_of(extension)) == {_Guard.CAUGHT}

    def is_tried(self, extension: Binary) -> bool:
        """Whether the code has at least one import of an extension inside a `try`."""
        return any(self._imports_of(extension))

    def _imports_of(self, extension: Binary) -> list[_Guard]:
        if extension not in self._imports:
            self._imports[extension] = list(self._search(module_name(extension)))
        return self._imports[extension]

    def _search(self, module: str) -> Iterator[_Guard]:
        last = module.rpartition(".")[2]
        for member, source in self._sources(self._mentions.get(last, self._wheel)):
            package = installed_path(member.name).split("/")[:-1]
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                with warnings.catch_warnings(action="ignore"):
                    tree = ast.parse(source)
                for name, guard in _imports(tree, package, _Guard.NONE):
                    # A vendored package is imported by a shorter name than its place gives it.
                    if name == module or ("." in name and module.endswith(f".{name}")):
                        yield guard

    @cached_property
    def _mentions(self) -> dict[str, list[Member]]:
        """For the last name of each library, the files that hold that word."""
        libraries = [path for path in self.files if path.lower().endswith((".pyd", ".dll", ".so"))]
        mentions: dict[str, list[Member]] = {
            module_name(Binary(path)).rpartition(".")[2]: [] for path in libraries
        }
        for member, source in self._sources(self._wheel):
            for name, members in mentions.items():
                if name.encode() in source:
                    members.append(member)
        return mentions

    def _sources(self, members: Iterable[Member]) -> Iterator[tuple[Member, bytes]]:
        """The code among these, one file at a time: all of it may not fit in memory."""
        for member in members:
            name = installed_path(member.name)
            is_code = name.endswith((".py", ".pth")) and not _TESTS.search(name)
            if is_code and member.size <= _LARGEST_SOURCE:
                # A damaged member has a finding of its own.
                with suppress(DamagedZip):
                    yield member, b"".join(Content(self._wheel, member).pieces())


def module_name(extension: Binary) -> str:
    *package, file = installed_path(extension.name).split("/")
    return ".".join([*package, file.partition(".")[0]]).removesuffix(".__init__")


def _imports(node: ast.AST, package: list[str], guard: _Guard) -> Iterator[tuple[str, _Guard]]:
    """Each module that may be imported below a node."""
    yield from ((name, guard) for name in _imported_by(node, package))
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        guard = _Guard.NONE
    body = node.body if isinstance(node, ast.Try | ast.With) else []
    in_body = max(guard, _guard_of(node))
    for child in ast.iter_child_nodes(node):
        yield from _imports(child, package, in_body if child in body else guard)


def _imported_by(node: ast.AST, package: list[str]) -> list[str]:
    def absolute(level: int, name: str | None) -> str:
        above = package[: len(package) + 1 - level] if level else []
        return ".".join(filter(None, [*above, name]))

    match node:
        case ast.Import():
            return [alias.name for alias in node.names]
        case ast.ImportFrom():
            module = absolute(node.level, node.module)
            return [module, *(f"{module}.{alias.name}".lstrip(".") for alias in node.names)]
        case ast.Call(args=[ast.Constant(str(name)), *_]) if _names(node.func) & _IMPORTERS:
            return [absolute(len(name) - len(name.lstrip(".")), name.lstrip("."))]
    return []


def _guard_of(node: ast.AST) -> _Guard:
    """The guard that a `try` or a `with` gives its body."""
    if isinstance(node, ast.With):
        names = {name for item in node.items for name in _names(item)}
        return _Guard.CAUGHT if "suppress" in names and names & _CATCHES else _Guard.NONE
    if not (isinstance(node, ast.Try) and node.handlers):
        return _Guard.NONE
    for handler in node.handlers:
        if handler.type is None or _names(handler.type) & _CATCHES:
            raises = any(isinstance(child, ast.Raise) for child in ast.walk(handler))
            return _Guard.TRIED if raises or "exit" in _names(handler) else _Guard.CAUGHT
    return _Guard.TRIED


def _names(node: ast.AST) -> set[str]:
    return {getattr(child, "id", "") or getattr(child, "attr", "") for child in ast.walk(node)}
