"""Whether Python will find a wheel's extensions, and the function that starts each."""

import re
from collections.abc import Collection, Iterator, Sequence

from packaging.tags import Tag

from woa.audit.binary import Binary, first_few, installed_path
from woa.audit.exports import INIT_HOOKS
from woa.audit.python_code import PythonCode, module_name
from woa.errors import Finding
from woa.formats.binaries import LOADABLE
from woa.formats.windows_dlls import loader_name, python_version

TAGGED_EXTENSION = re.compile(r"(.+)\.(cp\d+t?)-(win\w+)\.pyd", re.IGNORECASE)


def suffix_findings(tags: Collection[Tag], binaries: Sequence[Binary]) -> Iterator[Finding]:
    """Findings for extensions that Python will not find.

    Python imports NAME.pyd, or NAME.TAG.pyd with its own tag, and no other.
    """
    names = {binary.name.lower() for binary in binaries}
    for binary in binaries:
        if not (match := TAGGED_EXTENSION.fullmatch(binary.name)):
            continue
        for tag in sorted(tags, key=str):
            python = tag.abi.rstrip("md") if tag.abi.startswith("cp") else tag.interpreter
            plain = f"{match[1]}.pyd"
            # A wheel of the stable ABI is for later Pythons too, and each has its own tag.
            right = plain if "abi3" in tag.abi else f"{match[1]}.{python}-{tag.platform}.pyd"
            is_specific = python.startswith("cp") and tag.platform in LOADABLE
            if is_specific and names.isdisjoint([right.lower(), plain.lower()]):
                yield Finding(
                    "extension-suffix",
                    "error",
                    f"not every Python of {tag} will find {binary.name}, because of its suffix",
                    f"Name it {right}.",
                )


def init_findings(binaries: Sequence[Binary], code: PythonCode) -> Iterator[Finding]:
    """Findings for extensions that lack PyInit_NAME. A .pyd may also be a mere library."""
    linked = {loader_name(dll) for binary in binaries for dll in binary.imports}
    for binary in binaries:
        is_extension = binary.is_module and any(map(python_version, binary.imports))
        if not is_extension or binary.exports is None:
            continue
        name = module_name(binary).rpartition(".")[2]
        hooks = binary.exports.hooks
        if not name.isascii() or any(hook + name in hooks for hook in INIT_HOOKS):
            continue
        if (hooks and binary.file.lower() not in linked) or code.is_imported(binary):
            only = f", only {first_few(hooks)}" if hooks else ""
            yield Finding(
                "extension-init",
                "error",
                f"Python cannot import {binary.name}, which exports no PyInit_{name}{only}",
                "Name the file after its module, and declare that function with PyMODINIT_FUNC.",
            )


def optional_findings(extensions: Sequence[Binary], code: PythonCode) -> Iterator[Finding]:
    """One warning for a pure wheel's extensions that have no NAME.py and are not merely tried."""

    def has_source(extension: Binary) -> bool:
        return TAGGED_EXTENSION.sub(r"\1.py", installed_path(extension.name)) in code.files

    if alone := [one.name for one in extensions if not (has_source(one) or code.is_tried(one))]:
        yield Finding(
            "optional-extension",
            "warning",
            f"the wheel is tagged any, but only the Python in its name loads {first_few(alone)}",
            "No harm, if the package works without it. If not, build a wheel for each platform.",
        )
