"""Asks the user before a change outside WOA_HOME and the main source."""

import os
from collections.abc import Callable
from pathlib import Path, PurePath

from woa.engine.session import Session
from woa.engine.steps import Call
from woa.recipes.workspace import Workspace


def is_outside(workspace: Workspace, folder: PurePath) -> bool:
    """Whether a folder is outside them. A link in the tree may lead out of it."""

    def real(path: PurePath) -> PurePath:
        return Path(os.path.realpath(path)) if workspace.host.live else path

    return not any(
        real(folder).is_relative_to(real(own)) for own in (workspace.host.home.root, workspace.tree)
    )


def change(
    workspace: Workspace,
    text: str,
    *,
    by_hand: str,
    folder: Callable[[], PurePath],
    is_done: Callable[[], bool],
    make: Callable[[], None],
) -> Call:
    """A change in `folder`. One that is refused is left to the user, and the run goes on."""

    def run(session: Session) -> None:
        if is_done():
            return
        if not is_outside(workspace, folder()):
            make()
            return
        reporter = session.reporter
        if not reporter.confirm(
            f"The recipe wants to {text}\nThat is outside woa's folders. Agree?"
        ):
            reporter.warn(f"woa changes {folder()} only if you agree. By hand:\n{by_hand}")
            return
        try:
            make()
        except PermissionError:
            reporter.warn(f"woa may not write in {folder()}. As an administrator:\n{by_hand}")

    asks = f"only if you agree, {text}\nor by hand: {by_hand}"
    return Call(asks if is_outside(workspace, folder()) else text, run)
