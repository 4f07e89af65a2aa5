"""woa toolchain export: the cross toolchain, for a build system that woa does not drive."""

import os
from pathlib import Path
from typing import Annotated

import typer

from woa.builders.export import BuildSystem, ExportRequest, export_toolchain
from woa.cli import options, output
from woa.cli.progress import Console
from woa.system.host import this_host
from woa.system.quoting import join
from woa.toolchain.export.bazel import BAZEL_VERSIONS
from woa.toolchain.export.cmake import TOOLCHAIN_FILE
from woa.toolchain.export.meson import CROSS_FILE

commands = typer.Typer()


@commands.command()
def export(
    system: Annotated[
        BuildSystem, typer.Argument(metavar="bazel|cmake|meson", case_sensitive=False)
    ],
    folder: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write.")],
    flavour: Annotated[str | None, typer.Option(metavar="F", help="mingw or clang-cl.")] = None,
    sdk: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A Windows SDK and VC tree, for clang-cl.")
    ] = None,
    device: Annotated[
        str | None, typer.Option(metavar="D", help="Where tests run, as for 'woa run', or none.")
    ] = None,
    pins: options.Pins = None,
    offline: options.Offline = False,
    as_json: options.Json = False,
) -> None:
    """Write the files that make CMake, Meson or Bazel build and test for ARM64 Windows."""
    request = ExportRequest(
        system=system,
        folder=Path(os.path.abspath(folder)),
        flavour=flavour,
        sdk=sdk,
        device=device,
        pins=pins,
        offline=offline,
    )
    host, console = this_host(), Console()
    result = export_toolchain(request, host, console)
    if as_json:
        output.print_json({"ok": True, **vars(result), "warnings": console.warnings})
        return
    output.say(f"Wrote the {result.flavour} toolchain to {request.folder}. Use it with:")
    for command in _usage(system, request.folder):
        output.say(f"  {join(command, host.shell)}")


def _usage(system: BuildSystem, folder: Path) -> list[list[str]]:
    if system == BuildSystem.CMAKE:
        toolchain_file = f"-DCMAKE_TOOLCHAIN_FILE={folder / TOOLCHAIN_FILE}"
        return [["cmake", "-B", "build", "-G", "Ninja", toolchain_file]]
    if system == BuildSystem.MESON:
        return [["meson", "setup", "build", "--cross-file", str(folder / CROSS_FILE)]]
    files = [folder / f"bazel{version}.bazelrc" for version in BAZEL_VERSIONS]
    return [["bazel", f"--bazelrc={file}", "test", "//..."] for file in files]
