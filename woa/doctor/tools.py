"""The recipe's tools: are they there, whole, and for the right machine?"""

import re
from collections.abc import Iterator
from pathlib import Path

from woa.doctor.programs import answer, java_release, program_of
from woa.doctor.scope import Scope
from woa.doctor.system import is_windows_stub
from woa.errors import Finding, UsageError, WoaError
from woa.formats.pe import machine_of
from woa.recipes.tools import Tool, pin_for
from woa.store import sevenzip
from woa.store.pins import Pin, is_installer, load_pins
from woa.system.cuda import cuda_toolkits
from woa.system.process import which
from woa.system.quoting import quote
from woa.system.versions import dotted, numbers

_JAVA_MACHINES = {"aarch64": "arm64", "amd64": "x64", "x86_64": "x64", "i586": "x86"}
# MSYS2 names a package for its program, but for these.
_PROGRAM_OF_PACKAGE = {"diffutils": "diff"}
_CHECKED_PACKAGES = ("diffutils", "git", "patch", "rsync", "unzip", "zip")


def check(scope: Scope) -> Iterator[Finding]:
    for tool in scope.tools.values():
        if tool.missing:
            yield _missing(scope, tool)
        elif Path(tool.root).is_dir():
            yield from _present(scope, tool)
        elif not tool.pin:
            message = f"tools.{tool.name}.path is {tool.root}, which is not a folder"
            yield Finding("tool-missing", "error", message, own_copy(scope, tool))
        elif is_installer(tool.pin):
            yield from _seven_zip(scope, tool, tool.pin)
    if scope.demands.bash and scope.host.is_windows:
        yield from _shell(scope)
    yield from _git(scope)
    yield from _cross_compiler(scope)


def own_copy(scope: Scope, tool: Tool, folder: object = "FOLDER") -> str:
    """How to name the user's own copy of a tool."""
    workspace = scope.project.workspace
    table = f"[tools.{tool.name}]\npath = '{folder}'"
    if workspace.reference != workspace.recipe.name:
        return f"Name the folder of {tool.name} in {workspace.file}:\n{table}"
    return (
        f'Write a woa.toml that starts with extends = "{workspace.recipe.name}", leave the recipe '
        f"out of the command, and name the folder of {tool.name} in that file:\n{table}"
    )


def _replace(scope: Scope, tool: Tool) -> str:
    if not tool.pin:
        return own_copy(scope, tool)
    remove = f"woa toolchain remove {quote(tool.name, scope.host.shell)}"
    return f"Correct its pin if you changed it. To have it installed afresh:\n{remove}"


def _missing(scope: Scope, tool: Tool) -> Finding:
    wanted = " ".join(filter(None, [tool.name, tool.choice.accept or tool.choice.version]))
    message = f"{wanted} must come from you: woa has no pin of it for {scope.host.name}"
    if tool.choice.program:
        message += f", and PATH has no {tool.choice.program} that fits"
    found = cuda_toolkits(scope.host) if tool.name == "cuda" else []
    if found:
        message += f". Found: {', '.join(map(str, found))}"
    return Finding(
        "tool-missing", "error", message, f"Install it. {own_copy(scope, tool, *found[:1])}"
    )


def _seven_zip(scope: Scope, tool: Tool, pin: Pin) -> Iterator[Finding]:
    if sevenzip.find_program(scope.host.environ, installer=True):
        return
    # A file that woa does not know may yet prove to be a self-extractor, which needs no program.
    known = pin.sha256 and any(own.sha256 == pin.sha256 for own in load_pins())
    yield Finding(
        "tool-missing",
        "error" if known else "warning",
        f"{pin.name} {pin.version} comes as an installer, {pin.file_name}. "
        "woa unpacks installers with 7-Zip, and there is none on PATH or in Program Files",
        f"{sevenzip.INSTALL_ADVICE}\nOr install {tool.name} yourself. {own_copy(scope, tool)}",
    )


def _present(scope: Scope, tool: Tool) -> Iterator[Finding]:
    program = program_of(tool, scope.host)
    particular = {"bazel": _bazel, "jdk": _jdk, "llvm": _llvm, "msys2": _msys2, "python": _python}
    if tool.name not in particular:
        if tool.choice.path and tool.choice.program and not program.exists():
            yield _incomplete(scope, tool, [program])
    elif (tool.pin or tool.choice.path) and not program.exists():
        yield _incomplete(scope, tool, [program])
    elif wrong := list(_architecture(scope, tool, program)):
        yield from wrong
    elif scope.tool_versions[tool.name] is None:
        message = f"'{program} --version' fails"
        yield Finding("tool-broken", "error", message, _replace(scope, tool))
    else:
        yield from particular[tool.name](scope, tool, program)


def _incomplete(scope: Scope, tool: Tool, absent: list[Path]) -> Finding:
    message = f"{tool.name} lacks {', '.join(map(str, absent))}"
    return Finding("tool-incomplete", "error", message, _replace(scope, tool))


def _architecture(scope: Scope, tool: Tool, program: Path) -> Iterator[Finding]:
    host = scope.host
    wanted = tool.choice.platform.partition("-")[2] or host.arch
    try:
        machine = machine_of(program) if program.is_file() else None
    except (OSError, UsageError) as error:
        yield Finding("tool-broken", "error", str(error), _replace(scope, tool))
        return
    if tool.name == "jdk":
        machine = machine or _JAVA_MACHINES.get(java_release(tool.root).get("OS_ARCH", ""))
    machine = {"arm64x": "arm64", "arm64ec": "x64"}.get(machine or "", machine)
    if machine in (None, wanted) or (machine == host.arch and tool.name != "python"):
        return
    # A JDK is only read. Of the rest, what runs under emulation is only slow, unless the build
    # takes its target from it: extensions link against Python, and clang defaults to its own kind.
    emulated = host.arch == "arm64" or machine == "x86"
    decides = tool.name == "python" or (tool.name == "llvm" and scope.bazel_finds_compiler)
    harmless = tool.name == "jdk" or (emulated and not decides)
    if harmless and tool.pin:
        return  # Some pins are of an x64 program on purpose, for want of an ARM64 one.
    yield Finding(
        "wrong-architecture",
        "warning" if harmless else "error",
        f"{program} is for {machine}, and the recipe needs {tool.name} for {wanted}",
        _replace(scope, tool),
    )


def _bazel(scope: Scope, tool: Tool, program: Path) -> Iterator[Finding]:
    version = scope.tool_versions["bazel"] or ""
    pin = pin_for(tool.name, tool.choice, scope.host.name, scope.project.toolset.pins)
    wanted = pin.version if pin else tool.choice.version
    # With `accept`, the recipe has said that it takes other versions than the one it pins.
    if (
        version
        and wanted
        and not tool.choice.accept
        and numbers(version)[:1] != numbers(wanted)[:1]
    ):
        message = f"{program} is Bazel {version}, and the recipe is written for {wanted}"
        yield Finding("wrong-bazel-version", "warning", message, _replace(scope, tool))


def _jdk(scope: Scope, tool: Tool, program: Path) -> Iterator[Finding]:
    if not java_release(tool.root):
        yield _incomplete(scope, tool, [Path(tool.root, "release")])


def _llvm(scope: Scope, tool: Tool, program: Path) -> Iterator[Finding]:
    if not scope.bazel_finds_compiler:
        return
    names = ("lld-link.exe", "llvm-lib.exe")
    absent = [path for name in names if not (path := program.with_name(name)).is_file()]
    if not any(Path(tool.root).glob("lib/clang/*/include")):
        absent.append(Path(tool.root, "lib/clang/VERSION/include"))
    if absent:
        yield _incomplete(scope, tool, absent)
    said = answer(program, "-v")
    target = {"arm64": "aarch64", "x64": "x86_64"}[scope.host.arch] + "-pc-windows-msvc"
    if said and not (said.startswith("clang version") and f"Target: {target}" in said):
        message = (
            f"Bazel needs '{program} -v' to start with 'clang version' and show "
            f"'Target: {target}'. It says: {' / '.join(said.splitlines()[:2])}"
        )
        yield Finding("wrong-clang", "error", message, _replace(scope, tool))


def _msys2(scope: Scope, tool: Tool, program: Path) -> Iterator[Finding]:
    if tool.pin:
        return  # The tools stage adds the packages to woa's own.
    lacking = [
        package
        for package in tool.choice.packages
        if package in _CHECKED_PACKAGES
        and not program.with_name(_PROGRAM_OF_PACKAGE.get(package, package) + ".exe").is_file()
    ]
    if lacking:
        install = f"pacman -S --needed {' '.join(lacking)}"
        message = f"the MSYS2 in {tool.root} lacks {', '.join(lacking)}"
        yield Finding("tool-incomplete", "error", message, f"In its shell:\n{install}")
    elif re.search(r"\b2\.5\.9\b", answer(program.with_name("patch.exe"), "--version") or ""):
        message = f"patch in {program.parent} is the 2.5.9 port, which aborts on LF line endings"
        yield Finding("patch-crlf", "error", message, "In MSYS2's shell:\npacman -S patch")


def _python(scope: Scope, tool: Tool, program: Path) -> Iterator[Finding]:
    version = numbers(scope.tool_versions["python"] or "")[:2]
    wanted = numbers(scope.project.recipe.python.version)[:2]
    if version and wanted and version != wanted:
        message = f"{program} is Python {dotted(version)}; the recipe builds for {dotted(wanted)}"
        yield Finding("wrong-python-version", "error", message, _replace(scope, tool))
    elif version and scope.host.is_windows:
        # A venv's python.exe has none of these beside it, and neither has the embeddable Python.
        library = program.parent / "libs" / f"python{''.join(map(str, version))}.lib"
        debug = re.search(r"(-c|compilation_mode|--config)[ =]dbg\b", scope.flags)
        for path in [library, *([library.with_stem(f"{library.stem}_d")] if debug else [])]:
            if not path.is_file():
                message = f"extensions link against {path}, which is not there"
                fix = (
                    _replace(scope, tool)
                    if path == library
                    else "Take -c dbg out of the flags: it needs a debug build of Python."
                )
                yield Finding("python-import-lib-missing", "error", message, fix)


def _shell(scope: Scope) -> Iterator[Finding]:
    """Findings for a BAZEL_SH that the recipe gives as a path, in place of a tool's."""
    shell = scope.project.recipe.env.get("BAZEL_SH", "")
    if not shell or "{" in shell:
        return
    fix = "Name the bash of an MSYS2:\n[env]\nBAZEL_SH = 'C:\\msys64\\usr\\bin\\bash.exe'"
    if is_windows_stub(shell):
        yield Finding("wsl-bash", "error", f"the recipe's BAZEL_SH, {shell}, starts WSL", fix)
    elif not Path(shell).is_file():
        yield Finding("bash-missing", "error", f"the recipe's BAZEL_SH, {shell}, is not there", fix)


def _git(scope: Scope) -> Iterator[Finding]:
    project = scope.project
    has_apt = bool(which("apt-get", scope.host.environ))
    fetched = [
        name
        for name, one in project.workspace.sources.items()
        if one.url and not (one.debian and has_apt) and not project.workspace.users_tree(name)
    ]
    if not ("sources" in scope.stages and fetched) or "git" in project.toolset.tools:
        return
    if not which("git", scope.host.environ):
        fix = "Install git with this system's package manager, and put it on PATH."
        if project.toolset.pins.get("git", scope.host.name):
            fix = 'Let woa install it, with this in your recipe:\n[tools.git]\nbin = ["cmd"]'
        yield Finding("tool-missing", "error", f"fetching {fetched[0]} needs git on PATH", fix)


def _cross_compiler(scope: Scope) -> Iterator[Finding]:
    try:
        if scope.builds:
            _ = scope.project.toolset.compiler
    except WoaError as error:
        yield Finding("compiler-missing", "error", error.message, error.fix)
