"""woa test at both ends of an SSH connection, for a recipe whose tests run where it is built."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import cast

import typer

from woa.cli import output
from woa.cli.progress import Console
from woa.devices.ssh.device import Ssh
from woa.errors import UsageError, WoaError
from woa.pipeline.workspace import new_log_folder
from woa.recipes.model import Recipe
from woa.recipes.setup import Options, Setup
from woa.system.host import create_home, named_host, this_host
from woa.system.quoting import join
from woa.testing.remote.client import AGENT_OPTION, PROTOCOL, RemoteRun
from woa.testing.remote.outcome import RunOutcome
from woa.testing.remote.recipe import RemoteRecipe, remote_recipe

_REQUEST = re.compile(rf"{PROTOCOL}:(start|follow|stop|forget|work):([0-9a-f]+):([0-9]+)")
# The device's woa gets every other option as it was typed.
_FOR_THIS_END = ("device", "junit", "baseline", "write_baseline", "dry_run", "host", "as_json")


def setup_for_elsewhere(context: typer.Context) -> Setup | None:
    """The recipe, if the device's woa has to run it. The options' paths are then the device's."""
    given = context.params
    host = named_host(given["host"]) if given["host"] else this_host()
    if not (_device_name(context).lower().startswith("ssh://") and (host.live or given["dry_run"])):
        return None
    if _is_on_device(given["recipe"]):
        name = re.sub(r"[^\w.-]+", "-", PureWindowsPath(given["recipe"]).stem, flags=re.ASCII)
        return Setup(Recipe(name=name), Path(given["recipe"]), host)
    source = PureWindowsPath(given["source"]) if given["source"] else None
    setup = Setup.load(given["recipe"], host, Options(source=source))
    recipe = setup.recipe
    on_windows = any(name.startswith("windows") for name in recipe.build_hosts)
    foreign = host.name not in recipe.build_hosts or host.name not in recipe.hosts_of("test")
    needs_its_venv = recipe.test.install_wheel and not given["smoke"]
    return setup if on_windows and recipe.hosts_of("test") and (foreign or needs_its_venv) else None


def run_elsewhere(context: typer.Context, setup: Setup) -> RunOutcome:
    given, console = context.params, Console()
    device = Ssh(_device_name(context), this_host(), console, given["offline"])
    on_device = _is_on_device(given["recipe"])
    recipe = RemoteRecipe(given["recipe"]) if on_device else remote_recipe(setup)
    words = _words_for_device(context)
    if given["dry_run"]:
        _print_plan(device, recipe, words, given["as_json"])
        raise typer.Exit
    console.note(f"{setup.recipe.name} is built and tested on {device.name}")
    create_home(setup.host.home)
    logs = new_log_folder(replace(setup, options=Options()))
    try:
        ending = RemoteRun(device, recipe, words, console).follow(logs)
    except WoaError as error:
        ending = RunOutcome(failure=error)
    return replace(ending, fields=ending.fields | {"device": device.name})


def act_as_agent(request: str, context: typer.Context, run: Callable[[], RunOutcome]) -> None:
    from woa.testing.remote.agent import Agent

    if not (parts := _REQUEST.fullmatch(request)):
        raise UsageError(
            "other-version",
            "this woa and the one that calls it differ",
            "Install the same version.",
        )
    action, name, offset = parts[1], parts[2], int(parts[3])
    agent = Agent(this_host(), name)

    def plainly() -> RunOutcome:
        ending = run()
        return replace(ending, fields=cast(dict[str, object], output.plain(ending.fields)))

    if action == "work":
        return agent.work(plainly)
    if action == "forget":
        return agent.forget()
    if action == "stop":
        agent.stop()
    worker = ["test", f"{AGENT_OPTION}={PROTOCOL}:work:{name}:0", *context.meta["arguments"][1:]]
    if action == "start" and not agent.start(worker):
        _send(0, "Picking up the run that this command started earlier")
    for line in agent.lines(offset):
        _send(*line)
    return None


def _send(offset: int, line: str) -> None:
    # As ASCII, which no code page can spoil.
    print(json.dumps([offset, line]), flush=True)


def _device_name(context: typer.Context) -> str:
    return context.params["device"] or os.environ.get("WOA_DEVICE", "").strip().strip('"')


def _is_on_device(recipe: str | None) -> bool:
    return bool(recipe and PureWindowsPath(recipe).is_absolute() and not os.path.exists(recipe))


def _words_for_device(context: typer.Context) -> list[str]:
    words = ["--device=local"]
    for option in context.command.params:
        value = context.params.get(option.name or "")
        if value and option.name not in ("recipe", *_FOR_THIS_END):
            flag = option.opts[0]
            values = value if isinstance(value, list | tuple) else [value]
            words += [flag] if value is True else [f"{flag}={each}" for each in values]
    flags = context.meta["bazel_flags"]
    return [*words, "--", *flags] if flags else words


def _print_plan(device: Ssh, recipe: RemoteRecipe, words: list[str], as_json: bool) -> None:
    argv = ["woa", "test", recipe.files[0].name if recipe.files else recipe.name, *words]
    if as_json:
        output.print_json({"ok": True, "device": device.name, "send": recipe.files, "argv": argv})
        return
    for file in recipe.files:
        output.say(f"# send {file}")
    output.say(f"# start this on {device.name}, follow it, and bring back its report and logs")
    output.say(join(argv, "powershell"))
    output.say("# To see that plan, give --host windows-arm64 in place of --device.")
