"""setuptools, and any other backend that takes its compiler from sysconfig."""

from pathlib import Path

from woa.explain.source_builds import ATTEMPT
from woa.python.build.backends.backend import Backend, Configuration, TargetView
from woa.python.build.cross.compilers import Compilers
from woa.python.build.quirks import Settings
from woa.python.build.sdist import Sdist


class Setuptools(Backend):
    def fits(self, source: Sdist) -> bool:
        return True

    def compiles(self, source: Sdist) -> bool:
        return bool(source.languages)

    def needs_cxx(self, source: Sdist) -> bool:
        return source.languages != {".c"}

    def target_view(self, source: Sdist) -> TargetView:
        # A project's own backend mostly wraps setuptools', which it then has to require.
        wraps = bool(source.backend_path) and source.builds_with("setuptools")
        is_setuptools = wraps or source.backend.startswith("setuptools")
        return TargetView(project=is_setuptools, setuptools=is_setuptools)

    def configure(self, compilers: Compilers, settings: Settings, jobs: int) -> Configuration:
        return Configuration(environment={"WOA_JOBS": str(jobs)})

    @property
    def probes_compiler(self) -> bool:
        return False

    def attempted_extensions(self, log: Path) -> list[str]:
        return sorted({name.decode(errors="replace") for name in ATTEMPT.findall(log.read_bytes())})
