"""Reads a GNU ld command line, and says the same in lld-link's words.

LLVM has a driver for this, but zig leaves it out.
Every link reads one, so this imports next to nothing.
"""

from types import SimpleNamespace

from woa.toolchain.mingw.response_files import expand_response_files
from woa.toolchain.mingw.response_files import split_words as split_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# lld-link obeys the last of two options that disagree, as ld does.
_DEFAULTS = ("-opt:noref", "-opt:noicf")
_SWITCHES = {
    "allow-multiple-definition": "-force:multiple",
    "appcontainer": "-appcontainer",
    "demangle": "-demangle",
    "disable-auto-import": "-auto-import:no",
    "disable-dynamicbase": "-dynamicbase:no",
    "disable-high-entropy-va": "-highentropyva:no",
    "disable-nxcompat": "-nxcompat:no",
    "disable-runtime-pseudo-reloc": "-runtime-pseudo-reloc:no",
    "disable-tsaware": "-tsaware:no",
    "dll": "-dll",
    "dynamicbase": "-dynamicbase",
    "enable-auto-import": "-auto-import",
    "enable-runtime-pseudo-reloc": "-runtime-pseudo-reloc",
    "exclude-all-symbols": "-exclude-all-symbols",
    "export-all-symbols": "-export-all-symbols",
    "fatal-warnings": "-WX",
    "gc-sections": "-opt:ref",
    "high-entropy-va": "-highentropyva",
    "kill-at": "-kill-at",
    "large-address-aware": "-largeaddressaware",
    "no-build-id": "-build-id:no",
    "no-demangle": "-demangle:no",
    "no-dynamicbase": "-dynamicbase:no",
    "no-fatal-warnings": "-WX:no",
    "no-gc-sections": "-opt:noref",
    "no-seh": "-noseh",
    "nxcompat": "-nxcompat",
    "shared": "-dll",
    "tsaware": "-tsaware",
    "verbose": "-verbose",
}
_SETTINGS = {
    "delayload": "-delayload:",
    "dependent-load-flag": "-dependentloadflag:",
    "e": "-entry:",
    "entry": "-entry:",
    "error-limit": "-errorlimit:",
    "file-alignment": "-filealign:",
    "heap": "-heap:",
    "image-base": "-base:",
    "Map": "-lldmap:",
    "mllvm": "-mllvm:",
    "out-implib": "-implib:",
    "output-def": "-output-def:",
    "require-defined": "-include:",
    "section-alignment": "-align:",
    "stack": "-stack:",
    "thinlto-cache-dir": "-lldltocache:",
    "threads": "-threads:",
    "u": "-includeoptional:",
    "undefined": "-includeoptional:",
    "wrap": "-wrap:",
    "Xlink": "",
}
_PARTS = ("major", "minor")
_VERSIONS = {f"{part}-{of}-version" for part in _PARTS for of in ("image", "os", "subsystem")}
_KEPT_SETTINGS = {"o", "output", "pdb", "subsystem", "icf", *_VERSIONS}
# These change nothing in a PE file, or ask for what lld-link does anyway.
_IDLE_SWITCHES = {
    *("(", ")", "start-group", "end-group", "as-needed", "no-as-needed", "no-undefined"),
    *("allow-shlib-undefined", "no-allow-shlib-undefined", "sort-common", "pie", "pic-executable"),
    *("enable-auto-image-base", "disable-auto-image-base", "enable-stdcall-fixup"),
    *("Bsymbolic", "Bsymbolic-functions", "color-diagnostics", "v"),
    *("disable-stdcall-fixup", "enable-reloc-section", "no-color-diagnostics"),
    *("enable-long-section-names", "enable-runtime-pseudo-reloc-v2", "full-shutdown"),
    *("default-image-base-high", "no-keep-memory"),
}
_IDLE_SETTINGS = {"m", "O", "plugin", "rpath", "rpath-link", "soname", "sysroot"}
_STATIC = dict.fromkeys(("Bstatic", "static", "dn", "non_shared"), True)
_STATIC |= dict.fromkeys(("Bdynamic", "dy", "call_shared"), False)
_STRIP = {"s": "none", "strip-all": "none", "S": "symtab", "strip-debug": "symtab"}
_TOGGLES = {
    no + name for no in ("", "no-") for name in ("guard-cf", "guard-longjmp", "insert-timestamp")
}
_LTO_SETTINGS = {
    "O": "-opt:lldlto=",
    "jobs=": "-opt:lldltojobs=",
    "mcpu=": "-mllvm:-mcpu=",
    "dwo_dir=": "-dwodir:",
    "sample-profile=": "-lto-sample-profile:",
    "save-temps": "-lldsavetemps",
    "emit-": "-lldemit:",
    "-": "-mllvm:-",
}
_WITH_VALUE = {*_SETTINGS, *_KEPT_SETTINGS, *_IDLE_SETTINGS, "plugin-opt"}
_WITH_VALUE |= {
    "l",
    "library",
    "L",
    "library-path",
    "version-script",
    "exclude-libs",
    "exclude-symbols",
}
_BARE = {*_SWITCHES, *_IDLE_SWITCHES, *_STATIC, *_STRIP, "whole-archive", "no-whole-archive"}
_BARE |= {*_TOGGLES, "build-id"}


class LinkInput(SimpleNamespace):
    """A file, or under `searched` the name that followed -l."""

    def __init__(
        self, name: str, searched: bool = False, whole: bool = False, static: bool = False
    ) -> None:
        self.name = name
        self.searched = searched
        self.whole = whole
        self.static = static


class Link(SimpleNamespace):
    def __init__(self) -> None:
        self.options: list[str] = list(_DEFAULTS)
        self.inputs: list[LinkInput] = []
        self.folders: list[str] = []
        self.version_scripts: list[str] = []
        self.excluded_libraries: list[str] = []
        self.definitions: list[str] = []
        self.manifests: list[str] = []


def read_link(arguments: list[str]) -> Link:
    link = Link()
    kept: dict[str, str] = {}
    whole = static = False
    for name, value in _options(iter(expand_response_files(arguments))):
        if not name and value.lower().endswith(".def"):
            link.definitions.append(value)
        elif not name and value.lower().endswith(".manifest"):
            link.manifests.append(value)
        elif name in ("", "l", "library"):
            link.inputs.append(LinkInput(value, bool(name), whole, static))
        elif name in ("L", "library-path"):
            link.folders.append(value)
        elif name == "version-script":
            link.version_scripts.append(value)
        elif name == "exclude-libs":
            link.excluded_libraries += value.replace(":", ",").split(",")
        elif name == "exclude-symbols":
            link.options.append(f"-exclude-symbols:{value.replace(':', ',')}")
        elif name == "build-id":
            link.options.append(_build_id(value))
        elif name in ("whole-archive", "no-whole-archive"):
            whole = name == "whole-archive"
        elif name in _STATIC:
            static = _STATIC[name]
        elif name in _STRIP:
            kept["debug"] = "none" if kept.get("debug") == "none" else _STRIP[name]
        elif name in _TOGGLES:
            kept[name.removeprefix("no-")] = name
        elif name in _SWITCHES:
            link.options.append(_SWITCHES[name])
        elif name in _SETTINGS:
            link.options.append(_SETTINGS[name] + value)
        elif name in _KEPT_SETTINGS:
            kept["o" if name == "output" else name] = value
        elif name == "plugin-opt":
            link.options += _lto_options(value)
    link.options += _combined(kept, "-dll" in link.options)
    return link


def known_options() -> list[str]:
    return [f"{'-' if len(name) == 1 else '--'}{name}" for name in sorted(_BARE | _WITH_VALUE)]


def _bad_option(message: str, fix: str = "") -> Exception:
    from woa.errors import UsageError

    return UsageError("bad-option", message, fix)


def _options(words: "Iterator[str]") -> "Iterator[tuple[str, str]]":
    """Each option's name and value. A file has no name."""
    for word in words:
        name, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
        if not word.startswith("-"):
            yield "", word
        elif name in _BARE and (not equals or name in _IDLE_SWITCHES or name == "build-id"):
            yield name, value
        elif name in _WITH_VALUE:
            given = value if equals else next(words, None)
            if given is None:
                raise _bad_option(f"{word} needs a value")
            yield name, given
        elif word[1:2] in ("l", "L", "O"):
            yield word[1], word[2:]
        else:
            raise _bad_option(
                f"unknown argument: {word}",
                "Leave it out for Windows, or pass an option of lld-link's as -Wl,--Xlink=OPTION.",
            )


def _lto_options(value: str) -> list[str]:
    for start, option in _LTO_SETTINGS.items():
        if value.startswith(start):
            return [option + value.removeprefix(start)]
    # The bitcode itself says whether it is thin.
    if value == "thinlto":
        return []
    raise _bad_option(
        f"unknown argument: -plugin-opt={value}", "Leave out the option that asks for it."
    )


def _build_id(style: str) -> str:
    if style.lower().startswith("0x"):
        raise _bad_option(f"lld cannot write --build-id={style}", "Leave out the value.")
    return "-build-id:no" if style == "none" else "-build-id"


def _combined(kept: dict[str, str], dll: bool) -> "Iterator[str]":
    """The options that depend on more than one of ld's."""

    def version(of: str, major: str) -> str:
        if not any(f"{part}-{of}-version" in kept for part in _PARTS):
            return ""
        return f"{kept.get(f'major-{of}-version', major)}.{kept.get(f'minor-{of}-version', '0')}"

    yield "-out:" + kept.get("o", "a.dll" if dll else "a.exe")
    if kept.get("insert-timestamp") != "insert-timestamp":
        yield "-timestamp:0" if "insert-timestamp" in kept else "-Brepro"
    if "pdb" in kept:
        yield from ["-debug", *([f"-pdb:{kept['pdb']}"] if kept["pdb"] else [])]
    else:
        yield f"-debug:{kept.get('debug', 'dwarf')}"
    if kept.get("guard-cf") == "guard-cf":
        longjmp = kept.get("guard-longjmp") != "no-guard-longjmp"
        yield "-guard:cf,longjmp" if longjmp else "-guard:cf,nolongjmp"
    if kept.get("icf") in ("all", "safe"):
        yield "-opt:icf" if kept["icf"] == "all" else "-opt:safeicf"
    elif kept.get("icf", "none") != "none":
        raise _bad_option(f"unknown argument: --icf={kept['icf']}", "Use all, safe or none.")
    if image := version("image", "0"):
        yield f"-version:{image}"
    if system := version("os", "6"):
        yield f"-osversion:{system}"
    subsystem, _, number = kept.get("subsystem", "default").partition(":")
    if number := version("subsystem", "6") or number:
        yield f"-subsystem:{subsystem},{number}"
    elif "subsystem" in kept:
        yield f"-subsystem:{subsystem}"
