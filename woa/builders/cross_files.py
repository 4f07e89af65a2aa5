"""woa's compiler as CMake, Meson and plain commands take it: files, placeholders and variables."""

import shlex
import subprocess
from functools import partial
from pathlib import Path, PurePath

from woa.devices.runner import runner, runner_path
from woa.jobs.job import Job
from woa.jobs.session import Session
from woa.jobs.steps import Call, Step, Write
from woa.recipes.templates import Values
from woa.recipes.toolset import Toolset
from woa.toolchain.export.cmake import TOOLCHAIN_FILE, cmake_files
from woa.toolchain.export.meson import CROSS_FILE, meson_cross_file
from woa.toolchain.wrappers import write_wrapper

_VARIABLES = {
    "CC": "cc",
    "CXX": "c++",
    "AR": "ar",
    "RANLIB": "ranlib",
    "DLLTOOL": "dlltool",
    "WINDRES": "windres",
}


def cross_placeholders(toolset: Toolset) -> Values:
    if not toolset.recipe.uses_woas_compiler:
        return {}
    folder = toolset.workspace.toolchain
    return {
        # Not looked up yet, so that doctor can report a compiler that is missing.
        "cc": partial(_tool, toolset, "cc"),
        "cxx": partial(_tool, toolset, "c++"),
        "cmake-toolchain": folder / TOOLCHAIN_FILE,
        "meson-cross-file": folder / CROSS_FILE,
    }


def cross_variables(toolset: Toolset) -> dict[str, str]:
    """CC and its kin. Build systems split these into words, so a path may need quotes."""
    compiler = toolset.compiler
    if compiler is None:
        return {}
    join = subprocess.list2cmdline if toolset.host.is_windows else shlex.join
    return {
        variable: join([compiler.tool(name).as_posix()])
        for variable, name in _VARIABLES.items()
        if name in compiler.wrappers
    }


def cross_file_steps(toolset: Toolset) -> list[Step]:
    """The writing of the files that the placeholders name."""
    compiler, folder = toolset.compiler, toolset.workspace.toolchain
    if compiler is None:
        return []
    program = runner_path(folder, toolset.host)
    files = {**cmake_files(compiler, program), CROSS_FILE: meson_cross_file(compiler, program)}
    return [Write(folder / name, text) for name, text in files.items()]


def cross_file_jobs(toolset: Toolset) -> list[Job]:
    """The jobs that write those files, and the runner that they name."""
    if toolset.compiler is None:
        return []
    program = runner_path(toolset.workspace.toolchain, toolset.host)
    wrapper = runner(toolset.host)

    def write_runner(session: Session) -> None:
        write_wrapper(Path(program), wrapper, toolset.host)
        session.made(program)

    step = Call(f"write {program}, which runs a program on the device", write_runner)
    return [
        Job("runner", [step], lambda _: [program, wrapper.argv, wrapper.env]),
        Job("toolchain", cross_file_steps(toolset)),
    ]


def _tool(toolset: Toolset, name: str) -> PurePath:
    assert toolset.compiler
    return toolset.compiler.tool(name)
