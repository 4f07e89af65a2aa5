"""Makes the recipe's links."""

import os
from pathlib import Path, PurePath

from woa.engine.job import Job
from woa.errors import WoaError
from woa.recipes.placeholders import Placeholders
from woa.recipes.workspace import Workspace
from woa.sources.edits import MadeEdits
from woa.sources.users_repository import exclude_from_status
from woa.stages.configure import consent
from woa.system.files import staged
from woa.system.host import Host
from woa.system.links import is_link, leads_to, link_directory
from woa.system.quoting import join


def wanted(workspace: Workspace, placeholders: Placeholders) -> dict[PurePath, PurePath]:
    """Each link's target."""
    return {
        workspace.tree / placeholders.text(name): workspace.tree / placeholders.text(target)
        for name, target in workspace.recipe.configure.links.items()
        if target
    }


def plan(workspace: Workspace, placeholders: Placeholders, name: str, target: str) -> Job:
    link, goal = (
        workspace.tree / placeholders.text(name),
        workspace.tree / placeholders.text(target),
    )
    in_tree = link.is_relative_to(workspace.tree)

    def is_done() -> bool:
        return leads_to(Path(link), Path(goal))

    def make() -> None:
        if Path(goal).is_file() and not workspace.host.is_windows:
            _link_file(Path(link), Path(goal))
        else:
            link_directory(Path(link), Path(goal))
        MadeEdits(workspace.host.home, Path(workspace.tree)).note_link(Path(link))
        if in_tree:
            exclude_from_status(Path(workspace.tree), link.relative_to(workspace.tree).as_posix())

    kind = "junction" if workspace.host.is_windows else "symlink"
    text = f"make the {kind} {link} -> {goal}"
    if in_tree:
        text += ", check it, and keep it out of git status"
    step = consent.change(
        workspace,
        text,
        by_hand=_by_hand(workspace.host, link, goal),
        folder=lambda: link.parent,
        is_done=is_done,
        make=make,
    )
    return Job(name, [step], lambda _: [link, goal], holds=is_done)


def _link_file(link: Path, target: Path) -> None:
    if link.exists() and not is_link(link):
        raise WoaError(
            "in-the-way",
            f"{link} is in the way of a link to {target}",
            "Move it away and run this again.",
        )
    with staged(link) as partial:
        os.symlink(target, partial)


def _by_hand(host: Host, link: PurePath, target: PurePath) -> str:
    words = ["ln", "-sf", str(target), str(link)]
    if host.is_windows:
        words = ["New-Item", "-ItemType", "Junction", "-Path", str(link), "-Target", str(target)]
    return join(words, host.shell)
