"""Each built-in recipe's plan on each host, held to a saved copy.

After a change that is meant, run this with WOA_SAVE_PLANS=1, and read the diff.
"""

import hashlib
import json
import os
from pathlib import Path

import pytest

from tests.support.cli import ROOT, woa_here
from woa.recipes.load import built_in_names
from woa.system.host import HOSTS

PLANS = Path(__file__).with_name("plans")
LONGEST_SAVED_TEXT = 2000


def dry_run(*arguments):
    """The stages of the plan, or None if the host cannot do that."""
    result = woa_here(*arguments, "--dry-run", "--json", code=None)
    text = result.out.replace(str(ROOT), "<woa>")
    return json.loads(text)["stages"] if result.code == 0 else None


def plan_for(recipe, host):
    """As far as the host can go, and then what each kind of test adds."""
    where = (recipe, "--host", host)
    stages = dry_run("build", *where) or dry_run("bootstrap", *where) or []
    for command in (["test"], ["test", "--smoke"]):
        if tested := dry_run(*command, *where):
            stages.append({**tested[-1], "name": " ".join(command)})
    return stages


def shortened(stages):
    """Without repeated environments, and with a hash for each long file."""
    previous = None
    for step in (step for stage in stages for step in stage["steps"]):
        for command in step.get("commands", [step] if "env" in step else []):
            env = command["env"]
            if env == previous:
                command["env"] = "as before"
            previous = env
        if step["kind"] == "file" and len(step["text"]) > LONGEST_SAVED_TEXT:
            step["text"] = "sha256 " + hashlib.sha256(step["text"].encode()).hexdigest()
    return stages


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("recipe", built_in_names())
def test_the_plan_is_the_saved_one(recipe, host, monkeypatch):
    # On a machine of no known kind, every host is a typical one and not this one.
    monkeypatch.setattr("platform.machine", lambda: "other")
    file = PLANS / f"{recipe}.{host}.json"

    plan = shortened(plan_for(recipe, host))

    if os.environ.get("WOA_SAVE_PLANS"):
        file.unlink(missing_ok=True)
        if plan:
            file.write_text(json.dumps(plan, indent=1) + "\n")
    assert plan == (json.loads(file.read_text()) if file.exists() else [])


def test_every_recipe_has_a_saved_plan():
    assert {file.name.partition(".")[0] for file in PLANS.iterdir()} == set(built_in_names())
