"""setuptools, and any other backend that takes its compiler from sysconfig."""

import re
from pathlib import Path

from woa.wheelhouse.backends.backend import Backend, Pretence
from woa.wheelhouse.sdist import Sdist

# setuptools says this before it looks for a compiler.
ATTEMPT = re.compile(rb"^\s*building '([^'\s]+)' extension", re.MULTILINE)


class Setuptools(Backend):
    def fits(self, source: Sdist) -> bool:
        return True

    def compiles(self, source: Sdist) -> bool:
        return bool(source.languages)

    def needs_cxx(self, source: Sdist) -> bool:
        return source.languages != {".c"}

    def pretence(self, source: Sdist) -> Pretence:
        # A project's own backend mostly wraps setuptools', which it then has to require.
        wraps = bool(source.backend_path) and source.builds_with("setuptools")
        is_setuptools = wraps or source.backend.startswith("setuptools")
        return Pretence(project=is_setuptools, setuptools=is_setuptools)

    @property
    def probes_compiler(self) -> bool:
        return False

    def attempted_extensions(self, log: Path) -> list[str]:
        return sorted({name.decode(errors="replace") for name in ATTEMPT.findall(log.read_bytes())})
