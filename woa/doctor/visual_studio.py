"""Visual Studio and the Windows SDK, held to the files that Bazel looks for."""

import re
from collections.abc import Iterator
from pathlib import Path

from woa.doctor.scope import Scope
from woa.errors import Finding
from woa.recipes.environment import SDK_VARIABLE
from woa.system.host import Host
from woa.system.versions import Version, dotted, numbers
from woa.system.visual_studio import (
    VisualStudio,
    WindowsSdk,
    find_visual_studio,
    installer_folder,
    needs_older_sdk,
    vcvarsall,
    visual_studios,
    windows_sdks,
)
from woa.system.visual_studio_installer import installable_sdk, installer_advice

_PROGRAMS = {"x64": ("cl", "link", "lib", "ml64", "undname"), "arm64": ("cl", "link", "lib")}
_PLAIN_VC = {"auxiliary", "redist", "tools"}


def check(scope: Scope) -> Iterator[Finding]:
    host, choice = scope.host, scope.project.recipe.visual_studio
    if not (scope.compiles and host.is_windows and (choice.year or choice.path)):
        return
    targets = list(dict.fromkeys(["x64", scope.project.recipe.target_arch]))
    if found := scope.visual_studio:
        yield from _files(scope, found, targets)
        yield from _standard_library(scope, found)
        if scope.bazel_finds_compiler:
            yield from _as_bazel_sees_it(scope, found)
    elif choice.path:
        yield Finding(
            "visual-studio-missing",
            "error",
            f"visual-studio.path is {choice.path}, which has no vcvarsall.bat{_others(host)}",
            "Name the VC folder of an instance, or remove the key to let woa find one.",
        )
    else:
        yield Finding(
            "visual-studio-missing",
            "error",
            f"Visual Studio {choice.year} with its C++ tools for {' and '.join(targets)} "
            f"is not installed{_others(host)}",
            installer_advice(host, choice.year, targets),
        )


def check_machine(host: Host) -> Iterator[Finding]:
    found = find_visual_studio(host)
    if host.is_windows and not (found and found.compiles_for("arm64")):
        yield Finding(
            "arm64-tools-missing" if found else "visual-studio-missing",
            "warning",
            f"no Visual Studio has the ARM64 C++ tools, which some recipes need{_others(host)}",
            "'woa doctor RECIPE' gives the installer command for the year that the recipe needs.",
        )


def _others(host: Host) -> str:
    listed = [f"{one.year} ({dotted(one.version)}) in {one.root}" for one in visual_studios(host)]
    return f". Found: {'; '.join(listed)}" if listed else ""


def _files(scope: Scope, found: VisualStudio, targets: list[str]) -> Iterator[Finding]:
    host = scope.host

    def lacking(id: str, what: str, root: Path, paths: list[Path]) -> Iterator[Finding]:
        if absent := [str(path.relative_to(root)) for path in paths if not path.exists()]:
            message = f"{what} in {root} lacks {', '.join(absent)}"
            yield Finding(id, "error", message, installer_advice(host, found.year, targets))

    for target in targets:
        paths = [found.compilers(target) / f"{name}.exe" for name in _PROGRAMS[target]]
        if target == "x64":
            paths.append(vcvarsall(found.vc, found.year))
        if found.year > 2015:
            paths.append(found.tools / "lib" / target)
        id = "msvc-not-found" if target == "x64" else "arm64-tools-missing"
        yield from lacking(id, f"Visual Studio {found.year}", found.vc, paths)
    if found.year <= 2015:
        return  # It can also use the SDK for Windows 8.1, which has another layout.
    if sdk := _chosen_sdk(scope):
        paths = [folder for target in targets for folder in sdk.libraries(target)]
        paths.append(sdk.root / "bin" / sdk.version / "x64/rc.exe")
        yield from lacking("windows-sdk-missing", f"the Windows SDK {sdk.version}", sdk.root, paths)
    else:
        yield _no_sdk(scope, found, targets)


def _chosen_sdk(scope: Scope) -> WindowsSdk | None:
    wanted = scope.project.environment.windows_sdk
    return next((sdk for sdk in windows_sdks(scope.host) if wanted in ("", sdk.version)), None)


def _no_sdk(scope: Scope, found: VisualStudio, targets: list[str]) -> Finding:
    wanted = scope.project.environment.windows_sdk
    fix = installer_advice(scope.host, found.year, targets)
    present = ", ".join(sdk.version for sdk in windows_sdks(scope.host))
    too_new = needs_older_sdk(found.year, scope.project.recipe.target_arch)
    if not present:
        message = "no Windows SDK is installed"
    elif too_new and wanted == installable_sdk(found.year):
        message = (
            f"the Windows SDK {wanted} is not installed, and Visual Studio {found.year} "
            f"cannot compile the headers of 10.0.26100 or later for ARM64. Found: {present}"
        )
    else:
        message = f"the recipe names the Windows SDK {wanted}. Found: {present}"
        fix = f"Install it, or name one of those in {SDK_VARIABLE} and visual-studio.vcvars."
    return Finding("windows-sdk-missing", "error", message, fix)


def _standard_library(scope: Scope, found: VisualStudio) -> Iterator[Finding]:
    clang = numbers(scope.tool_versions.get("llvm") or "")
    header = found.tools / "include/yvals_core.h"
    if not (clang and scope.builds and header.is_file()):
        return
    floor = re.search(r"__clang_major__ < ([0-9]+)", header.read_text("latin-1"))
    allowed = "_ALLOW_COMPILER_AND_STL_VERSION_MISMATCH"
    if floor and clang[0] < int(floor[1]) and allowed not in scope.flags:
        yield Finding(
            "clang-too-old-for-stl",
            "error",
            f"the C++ headers of MSVC {found.tools.name} refuse a clang older than {floor[1]}, "
            f"and LLVM is {dotted(clang)}",
            f"Use a newer LLVM or an older Visual Studio, or add: -- --copt=-D{allowed}",
        )


def _as_bazel_sees_it(scope: Scope, found: VisualStudio) -> Iterator[Finding]:
    host, bazel = scope.host, numbers(scope.tool_versions.get("bazel") or "")
    if found.year <= 2015:
        return
    if reason := _mistaken_for_2015(host, found.vc, bazel):
        yield Finding(
            "vs2022-layout",
            "error",
            f"Bazel {dotted(bazel)} takes {found.vc} for Visual Studio 2015, because {reason}",
            "Use Visual Studio 2019, in its usual folder:\n[visual-studio]\nyear = 2019",
        )
    sdk = _chosen_sdk(scope)
    for folder in (found.vc, *([sdk.root] if sdk else [])):
        if scope.project.recipe.target_arch == "arm64" and "x64" in _chosen_part(host, folder):
            yield Finding(
                "x64-in-install-path",
                "error",
                f"Bazel finds the ARM64 libraries by replacing each 'x64' in their path, "
                f"and so will not find them below {folder}",
                "Install it again in a folder without 'x64' in its path.",
            )
    wanted = scope.project.recipe.env.get("BAZEL_VC_FULL_VERSION")
    if wanted and not (found.vc / "Tools/MSVC" / scope.project.placeholders.text(wanted)).is_dir():
        yield Finding(
            "msvc-not-found",
            "error",
            f"BAZEL_VC_FULL_VERSION is {wanted}, but {found.vc} has no such tools",
            f'[env]\nBAZEL_VC_FULL_VERSION = "{found.tools.name}"',
        )


def _mistaken_for_2015(host: Host, vc: Path, bazel: Version) -> str:
    if () < bazel < (5,) and not re.search("2017|2019", _chosen_part(host, vc)):
        return "that path holds neither '2017' nor '2019'"
    if (5,) <= bazel < (6, 3) and vc.is_dir():
        extra = [path.name for path in vc.iterdir() if path.name.lower() not in _PLAIN_VC]
        return f"it also holds {', '.join(extra)}" if extra else ""
    return ""


def _chosen_part(host: Host, folder: Path) -> str:
    """The part of an installation's path that is not Windows' own Program Files."""
    programs = installer_folder(host).parent.parent
    return str(folder.relative_to(programs) if folder.is_relative_to(programs) else folder)
