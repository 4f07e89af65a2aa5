"""Bazel's server: the options that start it, and stopping it."""

from collections.abc import Mapping
from pathlib import Path, PurePath

from woa.errors import CommandTimeout, WoaError
from woa.recipes.toolset import Toolset
from woa.recipes.workspace import Workspace
from woa.system.process import Command, run

_IDLE_SECONDS = 1800
_PID_FILE = "server/server.pid.txt"


def startup_flags(toolset: Toolset, source: str) -> list[str]:
    return [
        f"--output_user_root={toolset.host.home.bazel_outputs.as_posix()}",
        f"--output_base={toolset.workspace.output_base(source).as_posix()}",
        f"--max_idle_secs={_IDLE_SECONDS}",
        *_ready_installation(toolset),
    ]


def has_server(workspace: Workspace, source: str) -> bool:
    return Path(workspace.output_base(source), _PID_FILE).exists()


def stop_server(toolset: Toolset, source: str, program: PurePath, env: Mapping[str, str]) -> None:
    """Stop a source's server. Windows would not delete the files that it has open."""
    argv = [str(program), *startup_flags(toolset, source), "shutdown"]
    try:
        run(Command(argv, toolset.workspace.tree_of(source), env), timeout=120)
    except CommandTimeout as error:
        base = toolset.workspace.output_base(source)
        raise WoaError(
            "busy",
            f"Bazel is still at work in {base}",
            f"Let it finish, or end the process that {base / _PID_FILE} names. Then try again.",
        ) from error
    except WoaError:
        pass  # Bazel or its tree is gone.


def _ready_installation(toolset: Toolset) -> list[str]:
    """The flag for conda's Bazel, which works only from the copy that conda unpacked and mended."""
    found = toolset.tools["bazel"].found
    if not found:
        return []
    copies = list(Path(found).resolve().parent.parent.glob("share/bazel/install/*/"))
    return [f"--install_base={copies[0].as_posix()}"] if len(copies) == 1 else []
