"""The folders of a workspace that hold installed files: its own, and those that it uses."""

from pathlib import PurePath

from woa.recipes.workspace import Workspace

# Projects are configured for /woa whatever the output folder, so that another -o builds nothing.
PREFIX = "woa"


def destdir(workspace: Workspace) -> PurePath:
    """Where the project's own install step writes, with PREFIX below it."""
    return workspace.root / "destdir"


def installed(workspace: Workspace) -> PurePath:
    """What the project has installed, in a form that works from any folder."""
    return workspace.root / "prefix"


def used(workspace: Workspace) -> PurePath:
    """What all the recipes that it uses have installed, as one prefix."""
    return workspace.root / "uses"


def used_on_path(workspace: Workspace) -> PurePath:
    """Their DLLs, and pkg-config. On PATH, their programs would hide this machine's."""
    return used(workspace) / "woa-path"
