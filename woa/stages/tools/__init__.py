"""Installs the pinned tools, MSYS2's packages and the cross compiler."""

from woa import __version__
from woa.builders.project import Project
from woa.engine.facts import TOOLS, ToolOrigin
from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call, Install
from woa.errors import WoaError
from woa.recipes.tools import Tool
from woa.stages.tools import hardware, msys2
from woa.toolchain.mingw.compiler import Mingw
from woa.toolchain.toolchain import Toolchain, prepare


def plan(project: Project) -> list[Job]:
    toolset = project.toolset
    tools = toolset.tools.values()
    jobs = [_users_own(tool) for tool in tools if not tool.pin]
    if pins := toolset.downloads:
        jobs.append(Job("downloads", [Install(pins)], lambda _: project.options.require_pins))
    jobs += [msys2.plan(project.environment, t) for t in tools if t.pin and t.choice.packages]
    if toolset.compiler:
        jobs.append(_compiler(toolset.compiler))
    return jobs + hardware.plan(project.hardware)


def _users_own(tool: Tool) -> Job:
    def note(session: Session) -> None:
        if tool.missing:
            raise WoaError(
                "no-pin",
                f"woa has no download of {tool.name} {tool.version} for this host",
                f"Install it, and give its folder as tools.{tool.name}.path in your recipe.",
            )
        session.learn(TOOLS[tool.name], ToolOrigin(version=tool.version, path=str(tool.root)))

    text = f"use the {tool.name} in {tool.root}"
    if tool.missing:
        wanted = f"{tool.name} {tool.version}".strip()
        text = f"{wanted} must come from you: install it, or set tools.{tool.name}.path"
    return Job(tool.name, [Call(text, note)], lambda _: [tool.root, tool.version, tool.missing])


def _compiler(toolchain: Toolchain) -> Job:
    def set_up(session: Session) -> None:
        prepare(toolchain, session.store, session.reporter)
        session.made(toolchain.tool("cc"))
        if isinstance(toolchain.compiler, Mingw):
            session.made(toolchain.compiler.libraries)

    step = Call(f"set up the {toolchain.flavour} compiler in {toolchain.folder}", set_up)
    return Job("compiler", [step], lambda _: [toolchain.folder, __version__])
