"""A tiny build that finds in a minute what would otherwise end the build hours in."""

from pathlib import Path, PurePath

from woa.builders.bazel.command_line import build_command, rc_file
from woa.builders.bazel.outputs import with_true_link
from woa.builders.bazel.progress import follow
from woa.builders.bazel.version import bazel_major
from woa.builders.project import Project
from woa.devices.statuses import describe
from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call, Run, Step, Write
from woa.errors import CommandError, WoaError
from woa.formats.pe import machine_of
from woa.recipes.workspace import Workspace
from woa.system.files import fingerprint
from woa.system.process import Command

_REPOSITORY = "woa_probe"
_FILES = {
    "WORKSPACE": "",
    "BUILD": 'cc_binary(name = "probe", srcs = ["probe.cc"])\n',
    # It needs the C++ headers and both runtimes.
    "probe.cc": "#include <string>\nint main(int, char** v) { return std::string(*v).empty(); }\n",
}


def files(workspace: Workspace) -> list[Step]:
    return [Write(_folder(workspace) / name, text) for name, text in _FILES.items()]


def flags(workspace: Workspace) -> list[str]:
    return [f"--override_repository={_REPOSITORY}={_folder(workspace).as_posix()}"]


def plan(project: Project) -> Job:
    program = project.workspace.tree / "bazel-bin/external" / _REPOSITORY / "probe.exe"
    wanted = project.recipe.target_arch

    def check(session: Session) -> None:
        # Flags may have put it elsewhere. The build's own binaries are still checked.
        if not Path(program).is_file():
            return
        if (found := machine_of(Path(program))) != wanted:
            raise WoaError(
                "wrong-machine",
                f"the compiler made {found or 'no Windows'} code, not {wanted}",
                f"Give Bazel a --cpu and a --compiler for {wanted}, in bazel.flags or after --.",
            )

    # Bzlmod hides a repository that nothing declares, except by a spelling that 4.2 rejects.
    label = f"{'@@' if bazel_major(project.toolset) >= 7 else '@'}{_REPOSITORY}//:probe"
    compile_probe = build_command(project, targets=[label])
    steps: list[Step] = [
        *with_true_link(project, Run("compiling a probe", compile_probe, follow=follow)),
        Call(f"check that {program} is {wanted}", check),
    ]
    if project.host.is_windows and project.host.name == project.recipe.target:
        steps.append(_running(project, program))
    steps.append(Run("analysing", build_command(project, "--nobuild"), follow=follow))
    return Job("probe", steps, lambda _: [fingerprint(rc_file(project.workspace)), wanted])


def _running(project: Project, program: PurePath) -> Step:
    command = Command([program], project.workspace.tree, project.environment.variables())

    def run(session: Session) -> None:
        if not Path(program).is_file():
            return
        try:
            session.run(command, "running the probe")
        except CommandError as error:
            fate = describe(error.returncode) or f"ended with exit code {error.returncode}"
            raise WoaError(
                "probe-did-not-run",
                f"{program} {fate}, and so would the programs that the build makes and runs",
                f"Install the Visual C++ Redistributable for {project.recipe.target_arch}. "
                "A debug build needs the debug runtime on the PATH under [env] too.",
            ) from error

    return Call("check that it runs", run, [command])


def _folder(workspace: Workspace) -> PurePath:
    return workspace.root / "probe"
