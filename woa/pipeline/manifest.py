"""The account of a run that lies beside its wheel."""

from pathlib import Path
from typing import Any

from woa import __version__
from woa.formats.stored import write_stored
from woa.jobs.records import read_record
from woa.pipeline.plan import Plan


def write_manifest(plan: Plan, facts: dict[str, Any]) -> Path:
    """A stage that this run skipped appears with the commands and time of the run that did it."""
    setup = plan.setup
    wheel = Path(facts["wheel"]) if "wheel" in facts else None
    file = Path(setup.workspace, "manifest.json")
    if "delivered" in facts:
        file = Path(facts["delivered"]).with_suffix(".manifest.json")
    manifest = {
        "woa": __version__,
        "recipe": setup.recipe.name,
        "host": setup.host.name,
        "target": setup.recipe.target,
        "wheel": wheel and {"name": wheel.name, "sha256": facts.get("wheel-sha256")},
        **{group: _group(facts, group) for group in ("tools", "built", "sources", "patches")},
        "stages": [_stage(plan, name) for name in plan.stages],
    }
    write_stored(file, manifest)
    return file


def _group(facts: dict[str, Any], group: str) -> dict[str, Any]:
    prefix = f"{group}."
    return {key.removeprefix(prefix): facts[key] for key in facts if key.startswith(prefix)}


def _stage(plan: Plan, name: str) -> dict[str, object]:
    record = read_record(plan.setup.workspace, name)
    commands = [command for job in record.jobs.values() for command in job.commands]
    return {
        "name": name,
        "finished": record.finished,
        "seconds": record.seconds,
        "commands": commands,
    }
