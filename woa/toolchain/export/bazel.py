"""The toolchain as a Bazel repository, and the flags that make a plain workspace use it."""

from collections.abc import Sequence
from pathlib import PurePath

from woa.formats.bazelrc import rc_lines
from woa.system.files import walk
from woa.system.resources import TOOLCHAINS
from woa.toolchain.export.header import HEADER
from woa.toolchain.export.relocatable import HEADERS, LAUNCHERS, launcher_files
from woa.toolchain.toolchain import Toolchain

REPOSITORY = "woa_toolchain"
BAZEL_VERSIONS = (4, 7)
_STARLARK = TOOLCHAINS / "bazel"


def repository_files(
    toolchain: Toolchain, *, relocatable: bool = False, more_headers: Sequence[PurePath] = ()
) -> dict[str, str]:
    """The repository's files by name. One that ends in .sh must be made executable."""
    launchers = launcher_files(toolchain) if relocatable else {}
    paths = {name: toolchain.tool(name) for name in toolchain.wrappers}
    headers = toolchain.compiler.include_folders
    if launchers:
        paths |= {name.removesuffix(".sh"): PurePath(name) for name in LAUNCHERS}
        headers = (PurePath(HEADERS),)
    target, mingw = toolchain.target, toolchain.flavour == "mingw"
    macro = "mingw_toolchain" if mingw else "clang_cl_toolchain"
    build = [
        f'load(":toolchains.bzl", "{macro}")',
        "",
        'package(default_visibility = ["//visibility:public"])',
        "",
        f"{macro}(",
        f'    constraint = "{target.bazel_constraint}",',
        f'    cpu = "{target.bazel_cpu}",',
        *([] if mingw else [f'    machine = "{target.name.upper()}",']),
        ")",
    ]
    tools = [
        "TOOLS = {",
        *(f'    "{name}": {_string(path)},' for name, path in paths.items()),
        "}",
        "",
        f"LAUNCHERS = {list(LAUNCHERS) if launchers else []}",
        "",
        "INCLUDE_FOLDERS = [",
        *(f"    {_string(folder)}," for folder in (*headers, *more_headers)),
        "]",
    ]
    return {
        "WORKSPACE": f'workspace(name = "{REPOSITORY}")\n',
        "BUILD": "\n".join(build) + "\n",
        "tools.bzl": "\n".join(tools) + "\n",
        **launchers,
        **{path.name: path.read_text("utf-8") for path in sorted(_STARLARK.glob("*.bzl"))},
    }


def bazel_flags(toolchain: Toolchain, repository: PurePath, bazel: int = 4) -> list[str]:
    """Flags for `build` under that major version of Bazel. They need no line in WORKSPACE."""
    # Bzlmod hides a repository that nothing declares, except by a spelling that 4.2 rejects.
    package = f"{'@@' if bazel >= 7 else '@'}{REPOSITORY}//"
    misquotes = bazel >= 7 and toolchain.flavour == "clang-cl" and not toolchain.host.is_windows
    return [
        f"--override_repository={REPOSITORY}={repository.as_posix()}",
        "--incompatible_enable_cc_toolchain_resolution",
        f"--extra_toolchains={package}:toolchain",
        f"--platforms={package}:platform",
        f"--crosstool_top={package}:suite",
        "--host_crosstool_top=@bazel_tools//tools/cpp:toolchain",
        # This names the output folder, and older projects select on it.
        f"--cpu={toolchain.target.bazel_cpu}",
        # Bazel's default on Windows: a DLL for each cc_library would have undefined symbols.
        "--dynamic_mode=off",
        # From 7 the sandbox has a /tmp of its own, which would hide a woa or WOA_HOME in there.
        *(["--sandbox_add_mount_pair=/tmp"] if bazel >= 7 and toolchain.host.os == "linux" else []),
        # Bazel quotes that file for GCC, which clang-cl misreads. Only Windows needs the file.
        *(["--features=-compiler_param_file"] if misquotes else []),
    ]


def bazel_repository(
    toolchain: Toolchain, folder: PurePath, test_flags: Sequence[str]
) -> dict[str, str]:
    """The repository for `folder`, with a bazelrc for each generation of Bazel."""
    files = repository_files(toolchain) | {
        f"bazel{version}.bazelrc": rc_lines("build", bazel_flags(toolchain, folder, version))
        + rc_lines("test", test_flags)
        + rc_lines("build:woa-offline", stub_rule_flags(folder / "stub-rules", version))
        for version in BAZEL_VERSIONS
    }
    files |= {f"stub-rules/{name}": text for name, text in stub_rule_files().items()}
    return {name: HEADER + text for name, text in files.items()}


def stub_rule_files() -> dict[str, str]:
    """Tiny repositories that stand in for those which Bazel downloads for any workspace.

    Bazel is given a copy, as it cannot read them where woa lies below a name outside ASCII.
    """
    folder = _STARLARK / "offline"
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in walk(folder)}


def stub_rule_flags(folder: PurePath, bazel: int = 4) -> list[str]:
    """Flags under which Bazel takes those from `folder`, and downloads nothing of its own."""
    names = ["remote_coverage_tools", "rules_cc", "rules_java"]
    if bazel >= 7:
        names += ["bazel_skylib", "rules_python"]
    overrides = [f"--override_repository={name}={(folder / name).as_posix()}" for name in names]
    return ["--noenable_bzlmod", *overrides] if bazel >= 7 else overrides


def _string(path: PurePath) -> str:
    """A path as a Starlark string.

    Bazel reads its files as bytes, so only the quote and the backslash need care.
    """
    return '"' + path.as_posix().replace("\\", "\\\\").replace('"', '\\"') + '"'
