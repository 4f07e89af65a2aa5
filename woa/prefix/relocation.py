"""Takes this machine's paths out of the installed files that describe a library to its users."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path, PurePath, PurePosixPath

from woa.errors import WoaError
from woa.recipes import prefixes
from woa.recipes.workspace import Workspace

# What each kind of file calls its own folder.
_OWN_FOLDER = {".pc": "${pcfiledir}", ".cmake": "${CMAKE_CURRENT_LIST_DIR}"}
_SHELL = re.compile(r"#![^\n]*\b(?:ba|da)?sh\b[^\n]*\n")
_FINDING_THE_PREFIX = 'woa_prefix=$(CDPATH= cd -- "$(dirname -- "$0"){up}" && pwd)\n'
_DESCRIPTION = re.compile(r".*(\.pc|[Cc]onfig\.cmake|-config)")
_LIBRARY = re.compile(r"(?:lib)?(.+?)(?:\.dll\.a|\.a|\.lib)")
# Stands for the prefix until each kind of file has given it its own name.
_PREFIX = "\0"
_END = r"""(?=[/\\\s";',)>]|$)"""


def is_description(name: str) -> bool:
    """Whether a file tells other builds how to link with a library."""
    return bool(_DESCRIPTION.fullmatch(name))


def relocated(name: str, path: Path, workspace: Workspace, at_hand: Collection[str]) -> str | None:
    """An installed file's text in a form that works from any folder. None if it needs no change.

    `at_hand` are the names of all files in the result.
    """
    own_folder = _OWN_FOLDER.get(PurePosixPath(name).suffix)
    if not own_folder:
        with path.open("rb") as file:
            if file.read(2) != b"#!":
                return None
    before = os.fsdecode(path.read_bytes())
    if _PREFIX in before:
        return None
    start, up = "", "/.." * name.count("/")
    if not own_folder:
        start = "".join(before.partition("\n")[:2])
    text = _marking(before.removeprefix(start), _prefixes(workspace))
    if own_folder or is_description(name):
        text = _without_home(text, name, workspace, at_hand)
    # Only a whole path counts, and not the end of a URL or of another folder.
    lead = r"""(^|[=\s";',(]|-[IL]|<\w+:|:-)"""
    text = re.sub(rf"(?m){lead}(?:[A-Za-z]:)?/{prefixes.PREFIX}{_END}", rf"\1{_PREFIX}", text)
    if own_folder:
        text = text.replace(_PREFIX, own_folder + up)
    elif _PREFIX in text and _SHELL.match(start):
        text = _FINDING_THE_PREFIX.format(up=up) + "\n".join(map(_in_shell, text.split("\n")))
    else:
        text = text.replace(_PREFIX, f"/{prefixes.PREFIX}")
    return start + text if start + text != before else None


def _prefixes(workspace: Workspace) -> list[PurePath]:
    """The project's own prefix and that of what it uses, which are one folder in the result."""
    return [prefixes.used(workspace), prefixes.destdir(workspace) / prefixes.PREFIX]


def _marking(text: str, folders: Iterable[PurePath]) -> str:
    return re.sub(rf"(?m){_spellings(folders)}{_END}", _PREFIX, text)


def _spellings(folders: Iterable[PurePath]) -> str:
    """A pattern for these folders, as tools write them."""
    plain = {text for it in folders for text in (it.as_posix(), Path(it).resolve().as_posix())}
    msys2 = {f"/{text[0].lower()}{text[2:]}" for text in plain if text[1:2] == ":"}
    texts = plain | msys2 | {text.replace("/", "\\") for text in plain if text[1:2] == ":"}
    texts |= {text.replace(" ", "\\ ") for text in texts}
    return f"(?:{'|'.join(map(re.escape, sorted(texts, key=len, reverse=True)))})"


def _without_home(text: str, name: str, workspace: Workspace, at_hand: Collection[str]) -> str:
    """The text with no path of WOA_HOME. Whoever uses the result has a toolchain of their own."""
    home = workspace.host.home

    def replacement(match: re.Match[str]) -> str:
        if match["option"]:
            return ""
        file = re.split(r"[/\\]", match["rest"])[-1]
        if not (library := _LIBRARY.fullmatch(file)):
            return file
        if own := next((it for it in at_hand if PurePosixPath(it).name == file), None):
            return f"{_PREFIX}/{own}"
        if match["top"] != home.workspaces.name:
            return library[1] if name.endswith(".cmake") else f"-l{library[1]}"
        raise WoaError(
            "not-installed",
            f"the installed {name} names {match[0]}, which is not installed",
            f"Turn on that library's install rule, or add it to the recipe:\n[install]\nlib = "
            f'["**/{file}"]',
        )

    # The folders are named, as WOA_HOME may be C:/woa, which is how CMake spells the prefix too.
    tops = "(?P<top>b|cross|python|tmp|tools|venv|work)"
    path = rf"""{_spellings([home.root])}[/\\]{tops}(?P<rest>[/\\](?:\\ |[^\s";',)>])*)"""
    option = r"(?P<option>(?:-[IL]|-isystem ?|-Wl,-rpath(?:-link)?[,=]|--sysroot=|/LIBPATH:))?"
    return re.sub(option + path, replacement, text)


def _in_shell(line: str) -> str:
    """A line of a shell script with the prefix's variable, which single quotes would not expand."""

    def expanded(match: re.Match[str]) -> str:
        variable = "'\"${woa_prefix}\"'" if match[0].startswith("'") else "${woa_prefix}"
        return match[0].replace(_PREFIX, variable)

    return re.sub(rf"""\\[^{_PREFIX}]|'[^']*'|"(?:\\.|[^"\\])*"|{_PREFIX}""", expanded, line)
