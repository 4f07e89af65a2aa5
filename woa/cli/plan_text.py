"""A dry run: the plan in the words of its host's shell."""

import textwrap
from collections.abc import Iterator, Sequence

from woa.cli import output
from woa.engine.job import Job
from woa.engine.runner import Stages
from woa.engine.steps import Description
from woa.pipeline.outline import outline_of
from woa.pipeline.plan import Plan, how_to_carry_on
from woa.system.quoting import Shell, assignment, join


def print_plan(plan: Plan, as_json: bool, first: str | None) -> None:
    if as_json:
        used = {"uses": [_fields(other, None) for other in plan.used]} if plan.used else {}
        output.print_json({"ok": True, **_fields(plan, first), **used})
        return
    _print_outline(plan, first)
    for other in plan.used:
        print_stages(
            _stages(other, None), plan.project.host.shell, f"{other.project.recipe.name}: "
        )
    print_stages(_stages(plan, first), plan.project.host.shell, "")
    if plan.left:
        output.say(f"\nLeft for another machine: {', '.join(plan.left)}.")
        output.say_verbatim(how_to_carry_on(plan.project.workspace))


def stage_fields(stages: Stages) -> list[dict[str, object]]:
    return [{"name": name, "steps": _steps(jobs)} for name, jobs in stages.items()]


def print_stages(stages: Stages, shell: Shell, prefix: str) -> None:
    writer = _ShellWriter(shell)
    for name, jobs in stages.items():
        output.say(f"\n== {prefix}{name}")
        for step in _steps(jobs):
            output.say_verbatim("\n".join(writer.lines(step)))


def _steps(jobs: Sequence[Job]) -> list[Description]:
    return [step.describe() for job in jobs for step in job.steps]


def _stages(plan: Plan, first: str | None) -> Stages:
    return {name: plan.stages[name] for name in (plan.from_stage(first) if first else plan.stages)}


def _fields(plan: Plan, first: str | None) -> dict[str, object]:
    project = plan.project
    return {
        "recipe": project.recipe.name,
        "host": project.host.name,
        "workspace": project.workspace.root,
        "outline": outline_of(plan, first),
        "stages": stage_fields(_stages(plan, first)),
        "left": plan.left,
    }


def _print_outline(plan: Plan, first: str | None) -> None:
    project, outline = plan.project, outline_of(plan, first)
    output.say(f"Plan of 'woa {plan.goal}' for {project.recipe.name} on {project.host.name}")
    if project.recipe.warning:
        output.say(f"warning: {project.recipe.warning}")
    longest = outline.longest_stage
    facts = {
        "First builds": ", ".join(other.project.recipe.name for other in plan.used),
        "Stages": ", ".join(outline.stages),
        "Downloads": ", ".join(outline.downloads) or "no tools",
        "Sources": ", ".join(outline.sources),
        "Disk": f"about {outline.disk_gb:g} GB for the whole build, in {project.host.home}",
        "Memory": f"about {outline.memory_gb:g} GB with --jobs {outline.jobs}",
        "Result": outline.result,
        "Longest": f"the {longest} stage, which {outline.why_long}" if longest else "",
    }
    for label, text in facts.items():
        if text:
            lead = f"  {label + ':':<14}"
            lines = textwrap.wrap(
                text, 80 - len(lead), break_long_words=False, break_on_hyphens=False
            )
            output.say_verbatim(lead + f"\n{' ' * len(lead)}".join(lines))
    output.say("A real run skips the steps below that are done already.")


class _ShellWriter:
    """Writes steps as a person would type them: the folder and variables where they change."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._cwd: str | None = None
        self._env: dict[str, str] = {}

    def lines(self, step: Description) -> Iterator[str]:
        if step["kind"] == "command":
            yield from self._command(step)
        elif step["kind"] == "file":
            yield f"# write {step['path']}"
            yield from textwrap.indent(step["text"], "#   | ", lambda _: True).splitlines()
        elif step["kind"] == "install":
            for tool in step["tools"]:
                yield f"# download {tool['name']} {tool['version']} for {tool['platform']}"
                yield from (f"#   {url}" for url in tool["urls"] or [f"pip: {tool['pip']}"])
                yield f"#   sha256 {tool['sha256']}" if tool["sha256"] else "#   unpinned"
        else:
            yield textwrap.indent(step["text"], "# ")
            for command in step["commands"]:
                yield from self._command(command)

    def _command(self, step: Description) -> Iterator[str]:
        if step["cwd"] not in (None, self._cwd):
            self._cwd = step["cwd"]
            yield join(["cd", step["cwd"]], self._shell)
        for name in sorted({*self._env, *step["env"]}):
            if self._env.get(name) != step["env"].get(name):
                yield assignment(name, step["env"].get(name), self._shell)
        self._env = step["env"]
        yield join(step["argv"], self._shell)
