"""Makes the recipe's links."""

import os
from pathlib import Path, PurePath

from woa.errors import WoaError
from woa.jobs.steps import Job
from woa.recipes.setup import Setup
from woa.sources.checkout import exclude_from_status
from woa.stages.configure import consent
from woa.system.files import staged
from woa.system.links import is_link, leads_to, link_directory
from woa.system.quoting import join


def plan(setup: Setup, name: str, target: str) -> Job:
    link, goal = setup.tree / setup.text(name), setup.tree / setup.text(target)
    in_tree = link.is_relative_to(setup.tree)

    def is_done() -> bool:
        return leads_to(Path(link), Path(goal))

    def make() -> None:
        if Path(goal).is_file() and not setup.host.is_windows:
            _link_file(Path(link), Path(goal))
        else:
            link_directory(Path(link), Path(goal))
        if in_tree:
            exclude_from_status(Path(setup.tree), link.relative_to(setup.tree).as_posix())

    kind = "junction" if setup.host.is_windows else "symlink"
    text = f"make the {kind} {link} -> {goal}"
    text += ", check it, and keep it out of git status" if in_tree else ""
    step = consent.change(
        setup,
        text,
        by_hand=_by_hand(setup, link, goal),
        folder=lambda: link.parent,
        is_done=is_done,
        make=make,
    )
    return Job(name, [step], holds=is_done)


def _link_file(link: Path, target: Path) -> None:
    if link.exists() and not is_link(link):
        raise WoaError(
            "in-the-way",
            f"{link} is in the way of a link to {target}",
            "Move it away and run this again.",
        )
    with staged(link) as partial:
        os.symlink(target, partial)


def _by_hand(setup: Setup, link: PurePath, target: PurePath) -> str:
    words = ["ln", "-sf", str(target), str(link)]
    if setup.host.is_windows:
        words = ["New-Item", "-ItemType", "Junction", "-Path", str(link), "-Target", str(target)]
    return join(words, setup.host.shell)
