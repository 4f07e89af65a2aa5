"""Configures, builds, installs and tests a CMake project, with Ninja and outside its tree."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePath

from woa.builders.build_command import BuildCommand
from woa.builders.builder import Builder, Demands
from woa.builders.cmake.ctest import run_ctest
from woa.builders.cross_files import cross_file_jobs, cross_file_steps, cross_placeholders
from woa.builders.project import Project
from woa.builders.suite import Suite
from woa.devices.device import Device
from woa.jobs.job import Job
from woa.jobs.session import Follower
from woa.jobs.steps import Call, Run, Step
from woa.recipes.prefixes import PREFIX
from woa.recipes.templates import Values
from woa.system.files import remove
from woa.system.process import Argv, Command
from woa.toolchain.export.cmake import TOOLCHAIN_FILE
from woa.toolchain.ninja import follow_ninja


class CMakeBuilder(Builder):
    def __init__(self, project: Project) -> None:
        self._project = project
        self._folder = project.workspace.root / "build"

    def placeholders(self) -> Values:
        return cross_placeholders(self._project.toolset)

    def demands(self) -> Demands:
        return Demands(path_rules="cmake")

    def toolchain_jobs(self) -> list[Job]:
        return cross_file_jobs(self._project.toolset)

    def configure_jobs(self) -> list[Job]:
        cache = self._folder / "CMakeCache.txt"
        # CMake would keep an option that has left the recipe, and a compiler that has changed.
        forget = Call(f"delete {cache}", lambda _: remove(Path(cache)))
        configure = self._command("configuring", self._configure_words())
        toolchain_files = [step.key() for step in cross_file_steps(self._project.toolset)]

        def is_configured() -> bool:
            # Their times say nothing: Ninja has CMake write both again when a list file changes.
            return Path(cache).is_file() and Path(self._folder, "build.ninja").is_file()

        return [Job("cmake", [forget, configure], lambda _: toolchain_files, holds=is_configured)]

    def build_steps(self) -> list[Step]:
        parallel = ["--parallel", str(self._project.hardware.jobs)]
        return [self._command("building", [*self.manual_command(), *parallel], follow_ninja)]

    def output_folders(self) -> list[PurePath]:
        return [self._folder]

    def compiler_advice(self) -> str:
        return (
            'Take flavour = "own" out of [toolchain], and any toolchain file or compiler out of '
            "the options."
        )

    def installs(self) -> bool:
        return True

    def install_steps(self, destdir: PurePath) -> list[Step]:
        # Under DESTDIR, as projects make their folders absolute when they are configured.
        env = {**self._project.environment.variables(), "DESTDIR": str(destdir)}
        command = Command([self._cmake, "--install", self._folder], self._folder, env)
        return [Run("installing", command)]

    def start_afresh(self) -> None:
        remove(Path(self._folder))

    def manual_command(self) -> list[str]:
        return [str(self._cmake), "--build", str(self._folder)]

    def suite(self, device: Device, only: Sequence[str]) -> Suite:
        project = self._project
        program = self._cmake.with_name(f"ctest{project.host.exe}")
        words: Argv = [program, "--test-dir", self._folder]
        ctest = self._command(
            "testing", [*words, *project.placeholders.words(project.recipe.test.flags)]
        )
        text = f"run CTest with the device '{device.name}', and read its results"
        run = partial(run_ctest, ctest, Path(self._folder), device, only)
        return Suite(text, [ctest.step.command], run)

    @property
    def _cmake(self) -> PurePath:
        return self._project.toolset.program("cmake")

    def _configure_words(self) -> Argv:
        project = self._project
        assert project.recipe.cmake
        defaults = {
            "MAKE_PROGRAM": project.toolset.program("ninja").as_posix(),
            "BUILD_TYPE": "Release",
        }
        if project.toolset.compiler:
            defaults["TOOLCHAIN_FILE"] = (project.workspace.toolchain / TOOLCHAIN_FILE).as_posix()
        return [
            *(self._cmake, "-S", project.workspace.tree, "-B", self._folder, "-G", "Ninja"),
            *(f"-DCMAKE_{name}={value}" for name, value in defaults.items()),
            *project.placeholders.words(project.recipe.cmake.options),
            *project.options.flags,
            f"-DCMAKE_INSTALL_PREFIX=/{PREFIX}",
        ]

    def _command(self, title: str, words: Argv, follow: Follower | None = None) -> BuildCommand:
        environment = self._project.environment
        command = Command(words, self._project.workspace.tree, environment.variables())
        return BuildCommand(environment, Run(title, command, follow=follow))
