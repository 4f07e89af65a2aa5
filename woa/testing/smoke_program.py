"""The smoke test of a library: a C or C++ program, built against what the recipe installs."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath

from woa.builders.project import Project
from woa.builders.suite import Suite
from woa.devices.device import Device
from woa.engine.session import Session
from woa.errors import UsageError
from woa.recipes import prefixes
from woa.stages.build import install_job
from woa.system.files import link_or_copy, scratch_in, walk
from woa.system.process import Command
from woa.testing.request import TestRequest
from woa.testing.smoke_runner import SMOKE_STEP, Commands, run_smoke

_COMPILERS = {".c": "{cc}", ".cc": "{cxx}", ".cpp": "{cxx}", ".cxx": "{cxx}"}
_PROGRAM = "smoke.exe"


def is_program(smoke: str) -> bool:
    return PurePath(smoke).suffix.lower() in _COMPILERS


def program_suite(project: Project, device: Device, request: TestRequest) -> Suite:
    name = Path(project.recipe.test.smoke).name
    if not (project.installs and "cc" in project.builder.placeholders()):
        raise UsageError(
            "bad-recipe",
            f"{project.file}: test.smoke is a program, which needs woa's compiler as {{cc}} "
            "and a project that installs its library",
            "Use [cmake], [meson] or [autotools], or [build] with [toolchain] and [install].",
        )
    if request.python or request.python_root:
        message = f"{name} is no Python script"
        raise UsageError("conflicting-options", message, "Leave out --python and --python-root.")
    text = f"build {name} against that, and run it on the device '{device.name}'"
    run = partial(run_smoke, device, partial(_built, project))
    return Suite(text, [], run, install_job(project).steps)


@contextmanager
def _built(project: Project, device: Device, session: Session) -> Iterator[Commands]:
    """The program's command, with the DLLs and the files that its arguments name beside it."""
    workspace, source = project.workspace, Path(project.recipe.test.smoke)
    prefix = Path(prefixes.installed(workspace))
    used = walk(Path(prefixes.used_on_path(workspace))) if project.recipe.uses else ()
    dlls = [path for path in (*used, *walk(prefix)) if path.suffix.lower() == ".dll"]
    arguments = project.placeholders.words(project.recipe.test.smoke_arguments)
    files = {word: Path(workspace.tree, word) for word in arguments}
    files = {word: path for word, path in files.items() if path.is_file()}
    with scratch_in(Path(project.host.home.temp)) as folder:
        folder.mkdir()
        compiler = project.placeholders.text(_COMPILERS[source.suffix.lower()])
        argv: list[str | Path] = [compiler, source, "-I", prefix / "include", *_libraries(prefix)]
        env = project.environment.variables()
        session.run(Command([*argv, "-o", _PROGRAM], folder, env), "building the smoke program")
        for name, path in {path.name: path for path in (*dlls, *files.values())}.items():
            link_or_copy(path.resolve(), folder / name)
        with device.scratch() as there:
            device.send(folder, there)
            words = [files[word].name if word in files else word for word in arguments]
            yield {SMOKE_STEP: Command([there / _PROGRAM, *words], there)}


def _libraries(prefix: Path) -> list[Path]:
    """The import libraries, or failing those the static ones."""
    patterns = ("*.dll.a", "*.lib", "*.a")
    return next((found for it in patterns if (found := sorted(prefix.glob(f"lib/{it}")))), [])
