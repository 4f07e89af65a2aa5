"""Configures, builds, installs and tests an autotools project, outside its tree."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePath

from woa.builders.autotools import profiles
from woa.builders.autotools.check import run_check
from woa.builders.autotools.checks import check_machine
from woa.builders.autotools.libtool import no_dll_warning, require_dlls
from woa.builders.autotools.source import show_source
from woa.builders.build_command import BuildCommand
from woa.builders.builder import Builder, Demands
from woa.builders.cross_files import cross_file_jobs, cross_placeholders
from woa.builders.finding_uses import flag_variables
from woa.builders.on_device import driver_command
from woa.builders.profiles import build_folder, choose_profile, remove_build_folders
from woa.builders.project import Project
from woa.builders.suite import Suite
from woa.devices.device import Device
from woa.devices.scripts.variables import script_variables
from woa.errors import Finding
from woa.jobs.job import Job
from woa.jobs.session import Session
from woa.jobs.steps import Call, Run, Step
from woa.recipes.names import Profile
from woa.recipes.prefixes import PREFIX
from woa.recipes.templates import Values
from woa.reports.report import Report
from woa.system.files import remove, write_file
from woa.system.links import is_link
from woa.system.process import Argv, Command
from woa.toolchain.export.autotools import BIN, CONFIG_SITE, autotools_files, triplet


class AutotoolsBuilder(Builder):
    def __init__(self, project: Project) -> None:
        assert project.recipe.autotools
        self._project = project
        self._table = project.recipe.autotools
        self._source = project.workspace.root / "source"
        self._tools = project.workspace.toolchain

    def profile(self) -> Profile | None:
        project = self._project
        variables = project.placeholders.variables(project.recipe.env)
        words = project.placeholders.words(self._table.options)
        words += [f"{name}={value}" for name, value in variables.items()]
        return choose_profile(project.recipe, project.options, words, profiles.sets_build_type)

    def placeholders(self) -> Values:
        return cross_placeholders(self._project.toolset)

    def variables(self) -> dict[str, str]:
        # MSYS2's make has to translate paths for the compiler. An empty value unsets.
        variables = {"MSYS_NO_PATHCONV": "", "MSYS2_ARG_CONV_EXCL": ""}
        if self._project.toolset.compiler:
            variables["PATH"] = str(self._tools / BIN)
            variables["CONFIG_SITE"] = (self._tools / CONFIG_SITE).as_posix()
        return variables | flag_variables(self._project.workspace)

    def demands(self) -> Demands:
        return Demands(path_rules="libtool")

    def check_tree(self, tool_versions: Mapping[str, str | None]) -> Iterable[Finding]:
        return check_machine(self._project)

    def toolchain_jobs(self) -> list[Job]:
        files = self._files()

        def write(session: Session) -> None:
            for name, text in files.items():
                write_file(Path(self._tools, name), text, executable=name.startswith(BIN))
                session.made(self._tools / name)

        step = Call(f"write the cross tools under their triplet's names to {self._tools}", write)
        own = [Job("triplet", [step], lambda _: files)] if files else []
        return [*cross_file_jobs(self._project.toolset), *own]

    def configure_jobs(self) -> list[Job]:
        compiler = self._project.toolset.compiler
        options, _ = self._with_profile()
        words: Argv = [
            *("sh", f"../{self._source.name}/configure"),
            *([f"--host={triplet(compiler)}"] if compiler else []),
            *options,
            f"--prefix=/{PREFIX}",
        ]
        autoreconf = self._command("autoreconf", ["sh", "-c", "autoreconf -i"], self._source)

        def generate(session: Session) -> None:
            if not is_link(Path(self._source)):
                autoreconf.run(session)

        # make would keep objects that were compiled with other options.
        steps = [
            Call(f"empty {self._folder}", lambda _: self._empty_folder()),
            self._showing_source(),
            Call("run autoreconf, if the tree has no configure", generate),
            self._command("configuring", words),
        ]
        files = self._files()
        job = Job("autotools", steps, lambda _: files, holds=self._is_configured)
        return [replace(job, record_in=self._folder)]

    def build_steps(self) -> list[Step]:
        make = self._make("building")

        def build(session: Session) -> None:
            # A makefile may run a program that it has made, as a generator of tables, say.
            command = self._reaching_device(make.step.command, session)
            follow = no_dll_warning(session.reporter)
            replace(make, step=replace(make.step, command=command, follow=follow)).run(session)
            require_dlls(self._with_profile()[0], Path(self._folder))

        return [self._showing_source(), Call("build with make", build, [make.step.command])]

    def output_folders(self) -> list[PurePath]:
        return [self._folder]

    def compiler_advice(self) -> str:
        return 'Take flavour = "own" out of [toolchain], and any CC or --host out of the recipe.'

    def installs(self) -> bool:
        return True

    def install_steps(self, destdir: PurePath) -> list[Step]:
        return [self._command("installing", ["make", "install", f"DESTDIR={destdir.as_posix()}"])]

    def start_afresh(self) -> None:
        remove_build_folders(self._project.workspace)

    def manual_command(self) -> list[str]:
        return ["make", "-C", str(self._folder)]

    def suite(self, device: Device, only: Sequence[str]) -> Suite:
        flags = self._project.placeholders.words(self._project.recipe.test.flags)
        make = self._make("testing", "-k", *flags)

        def run(session: Session) -> Report:
            command = driver_command(make, Path(self._folder), device, session)
            return run_check(command, Path(self._folder), device, only, session)

        shown = replace(make.step.command, argv=[*make.step.command.argv, "check"])
        text = f"run make check with the device '{device.name}', and read its results"
        return Suite(text, [shown], run)

    @cached_property
    def _folder(self) -> PurePath:
        return build_folder(self._project.workspace, self._project.profile)

    def _with_profile(self) -> tuple[list[str], dict[str, str]]:
        """The options for configure, and the variables of every command."""
        project = self._project
        options = [*project.placeholders.words(self._table.options), *project.options.flags]
        return profiles.with_profile(project.profile, options, project.environment.variables())

    def _files(self) -> dict[str, str]:
        compiler = self._project.toolset.compiler
        return autotools_files(compiler) if compiler else {}

    def _showing_source(self) -> Step:
        project = self._project
        tree = Path(project.workspace.tree)
        out = Path(project.options.out or tree / "dist")
        skipped = [Path(project.host.home.root), out, Path(f"{out}.symbols")]
        text = f"link {self._source} to {tree}, or copy that there if it has no configure"
        return Call(text, lambda _: show_source(tree, Path(self._source), skipped))

    def _empty_folder(self) -> None:
        remove(Path(self._folder))
        Path(self._folder).mkdir(parents=True)

    def _is_configured(self) -> bool:
        has_script = Path(self._project.workspace.tree, "configure").is_file()
        same_way = has_script == is_link(Path(self._source))
        return same_way and all(
            Path(file).is_file() for file in (self._source / "configure", self._folder / "Makefile")
        )

    def _reaching_device(self, command: Command, session: Session) -> Command:
        if not self._project.toolset.compiler:
            return command
        host, offline = self._project.host, self._project.options.offline
        # With no name, the device is the one that WOA_DEVICE names.
        env = script_variables(command.env or {}, "", host, session.reporter, offline)
        return replace(command, env=env)

    def _make(self, title: str, *words: str) -> BuildCommand:
        return self._command(title, ["make", f"-j{self._project.hardware.jobs}", *words])

    def _command(self, title: str, words: Argv, folder: PurePath | None = None) -> BuildCommand:
        environment, separator = self._project.environment, self._project.host.path_separator
        _, env = self._with_profile()
        # A PATH in the recipe's [env] replaces the builder's.
        if (tools := str(self._tools / BIN)) not in env["PATH"].split(separator):
            env["PATH"] = tools + separator + env["PATH"]
        return BuildCommand(environment, Run(title, Command(words, folder or self._folder, env)))
