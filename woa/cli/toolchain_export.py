"""woa toolchain export: the cross toolchain, for a build system that woa does not drive."""

import os
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from woa.cli import options, output
from woa.cli.progress import Console
from woa.errors import UsageError, WoaError, fix_lines
from woa.system.files import write_file
from woa.system.host import Host, this_host
from woa.system.quoting import join

if TYPE_CHECKING:
    from woa.devices.device import Device
    from woa.toolchain.toolchain import Toolchain

commands = typer.Typer()


class BuildSystem(StrEnum):
    BAZEL = "bazel"
    CMAKE = "cmake"
    MESON = "meson"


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
    from woa.store.pins import load_pins
    from woa.store.store import Store
    from woa.toolchain.export.header import HEADER
    from woa.toolchain.toolchain import choose_toolchain, prepare

    host, console = this_host(), Console()
    folder = Path(os.path.abspath(folder))
    known = load_pins(*filter(None, [pins]))
    toolchain = choose_toolchain(host, known, flavour=flavour, sdk=sdk)
    target = _open_device(device, host, console, offline)
    runner = folder / f"woa-run{host.exe}" if target and system != BuildSystem.BAZEL else None
    files = _files(system, toolchain, folder, target, runner)
    _refuse_to_overwrite(folder, [folder / name for name in files], HEADER)

    if system == BuildSystem.BAZEL and host.is_windows:
        _warn_of_misread_paths(files.values(), console)

    # Build systems hide their tools' output and time their tests, so the slow parts come now.
    prepare(toolchain, Store(host.home, offline=offline, reporter=console), console)
    if target and target.name == "emulator":
        try:
            target.prepare()
        except WoaError as error:
            console.warn(f"tests cannot run yet: {error.message}. {error.fix}")
    for name, text in files.items():
        write_file(folder / name, text)
    if target and runner:
        _write_runner(runner, target.name, host)

    written = [*(folder / name for name in files), *filter(None, [runner])]
    if as_json:
        about = {"flavour": toolchain.flavour, "device": target.name if target else None}
        output.print_json({"ok": True, **about, "files": written, "warnings": console.warnings})
    else:
        output.say(f"Wrote the {toolchain.flavour} toolchain to {folder}. Use it with:")
        for command in _usage(system, folder):
            output.say(f"  {join(command, host.shell)}")


def _open_device(name: str | None, host: Host, console: Console, offline: bool) -> "Device | None":
    from woa.devices.choose import named_device, open_device

    if name and name.lower() == "none":
        return None
    try:
        return open_device(name, host, console, offline=offline)
    except UsageError as error:
        if name or named_device(host):
            raise
        console.warn(f"tests will not run: {error.message}. {error.fix}")
        return None


def _files(
    system: BuildSystem,
    toolchain: "Toolchain",
    folder: Path,
    device: "Device | None",
    runner: Path | None,
) -> dict[str, str]:
    from woa.toolchain.export.bazel import bazel_repository
    from woa.toolchain.export.cmake import cmake_files
    from woa.toolchain.export.meson import meson_cross_file

    if system == BuildSystem.CMAKE:
        return cmake_files(toolchain, runner)
    if system == BuildSystem.MESON:
        return {"cross.ini": meson_cross_file(toolchain, runner)}
    return bazel_repository(toolchain, folder, device.bazel_test_flags() if device else [])


def _refuse_to_overwrite(folder: Path, paths: list[Path], header: str) -> None:
    """Refuse to replace files that woa did not write, such as a project's own WORKSPACE."""
    fix = "Choose another folder with -o."
    if folder.exists() and not folder.is_dir():
        raise UsageError("not-a-folder", f"{folder} is not a folder", fix)
    if folder / "WORKSPACE" in paths:
        paths = [*paths, *folder.glob("*.bazel")]
    for path in filter(Path.exists, paths):
        if not path.read_bytes().startswith(header.rstrip().encode()):
            raise UsageError("in-the-way", f"{path} exists, and woa did not write it", fix)


def _warn_of_misread_paths(texts: Iterable[str], console: Console) -> None:
    lines = (line.strip() for text in texts for line in text.splitlines())
    if line := next((line for line in lines if not line.isascii()), None):
        console.warn(
            f"Bazel on Windows misreads letters outside ASCII, as in: {line}"
            + fix_lines("Move that to a path of plain ASCII, and export again.")
        )


def _write_runner(path: Path, device: str, host: Host) -> None:
    from woa.devices.runner import runner
    from woa.toolchain.wrappers import write_wrapper

    write_wrapper(path, runner(host, device), host)


def _usage(system: BuildSystem, folder: Path) -> list[list[str]]:
    from woa.toolchain.export.bazel import BAZEL_VERSIONS

    if system == BuildSystem.CMAKE:
        toolchain_file = f"-DCMAKE_TOOLCHAIN_FILE={folder / 'toolchain.cmake'}"
        return [["cmake", "-B", "build", "-G", "Ninja", toolchain_file]]
    if system == BuildSystem.MESON:
        return [["meson", "setup", "build", "--cross-file", str(folder / "cross.ini")]]
    files = [folder / f"bazel{version}.bazelrc" for version in BAZEL_VERSIONS]
    return [["bazel", f"--bazelrc={file}", "test", "//..."] for file in files]
