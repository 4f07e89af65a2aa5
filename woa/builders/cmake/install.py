"""Hands over what a project has installed under DESTDIR."""

import os
from pathlib import Path

from woa.jobs.facts import INSTALLED
from woa.jobs.session import Session
from woa.system.files import copy_file, walk

# The same for every output folder, so that another -o configures nothing again.
PREFIX = "woa"


def deliver(staging: Path, out: Path, session: Session) -> None:
    """Copy the prefix's files into `out`. Whatever else is there stays."""
    prefix = staging / PREFIX
    files = list(walk(staging)) if staging.is_dir() else []
    inside = [file for file in files if file.is_relative_to(prefix)]
    for file in inside:
        copy_file(file, out / file.relative_to(prefix), executable=os.access(file, os.X_OK))
    if len(inside) < len(files):
        session.reporter.warn(f"what the project installs outside its prefix stays in {staging}")
    if inside:
        session.learn(INSTALLED, str(out))
    elif not files:
        session.reporter.warn(f"the project has no install() rules, so nothing went to {out}")
