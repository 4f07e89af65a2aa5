"""A private Python on this machine, which runs a project's build backend for the target."""

import json
import os
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from woa.errors import CommandError, WoaError
from woa.system.files import write_file
from woa.system.pip import Venv
from woa.system.process import Command, run
from woa.toolchain.targets import Target
from woa.wheelhouse.backends.backend import Pretence
from woa.wheelhouse.build_job import BuildJob
from woa.wheelhouse.platform_files import take_platform_files
from woa.wheelhouse.resolver_errors import explanation
from woa.wheelhouse.sdist import Sdist
from woa.wheelhouse.uv import Uv

_GUEST = Path(__file__).parent / "guest"
# These describe this machine's compilers and libraries.
_HOST_VARIABLES = {
    *("CC", "CXX", "CPP", "FC", "AR", "ARFLAGS", "RANLIB", "STRIP", "LD", "CC_LD", "CXX_LD"),
    *("CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDSHARED", "LDCXXSHARED", "ARCHFLAGS"),
    *("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "INCLUDE", "LIB"),
    *("PKG_CONFIG", "PKG_CONFIG_PATH", "PYTHONPATH", "PYTHONHOME", "SETUPTOOLS_USE_DISTUTILS"),
    *("CMAKE_ARGS", "CMAKE_PREFIX_PATH", "CMAKE_TOOLCHAIN_FILE", "CMAKE_GENERATOR"),
    *("PKG_CONFIG_SYSROOT_DIR", "SETUPTOOLS_EXT_SUFFIX", "_PYTHON_HOST_PLATFORM"),
    *("CL", "_CL_", "LINK", "_LINK_"),
}
# On Windows setuptools would look for Visual Studio.
_DISTUTILS_SETTINGS = "[build_ext]\ncompiler = unix\n[build_clib]\ncompiler = unix\n"


class BuildEnvironment:
    def __init__(self, job: BuildJob, uv: Uv) -> None:
        self._job = job
        self._folder = folder = job.work / "env"
        self._uv = uv
        self._log = job.log
        venv = Venv(folder, is_windows=os.name == "nt")
        self._python = Path(venv.python)
        self._site = Path(venv.site_packages(sysconfig.get_python_version()))
        # uv installs into it, as pip cannot choose wheels for another platform.
        run(Command(venv.creation([sys.executable], "--without-pip")), log=job.log)
        for name in ("backend", "disguise", "extensions", "pretence", "tools"):
            write_file(self._site / f"woa_{name}.py", (_GUEST / f"{name}.py").read_bytes())
        write_file(self._site / "woa.pth", "import woa_disguise\n")
        write_file(folder / "distutils.cfg", _DISTUTILS_SETTINGS)
        job.libraries.write_pkg_config(folder / "pkgconfig")

    def install(self, requirements: Sequence[str]) -> None:
        if not requirements:
            return
        write_file(self._folder / "requirements.txt", "\n".join(requirements))
        self._install("--requirements=requirements.txt")

    def take_platform_files(self, machine: Target) -> None:
        take_platform_files(self._site, self._folder / "windows", machine, self._install)

    def call(
        self,
        source: Sdist,
        hook: str,
        *arguments: object,
        python: Mapping[str, object],
        pretence: Pretence,
        variables: Mapping[str, str],
        on_line: Callable[[str], None],
    ) -> Any:
        answer = self._folder / "answer.json"
        call = {
            "backend": source.backend,
            "path": source.backend_path,
            "pretence": asdict(pretence),
            "hook": hook,
            "arguments": arguments,
            "answer": str(answer),
        }
        env = {name: value for name, value in os.environ.items() if name not in _HOST_VARIABLES}
        env = self._job.variables(env | dict(variables))
        env |= {
            "PATH": f"{self._python.parent}{os.pathsep}{env.get('PATH', '')}",
            "WOA_TARGET_PYTHON": json.dumps(python),
            "DIST_EXTRA_CONFIG": str(self._folder / "distutils.cfg"),
            # pkg-config would answer with this machine's libraries.
            "PKG_CONFIG_LIBDIR": str(self._folder / "pkgconfig"),
            "PYTHONUNBUFFERED": "1",
            "PYTHONUTF8": "1",
        }
        argv: list[str | Path] = [self._python, "-P", "-m", "woa_backend", json.dumps(call)]
        run(Command(argv, source.root, env), log=self._log, on_line=on_line)
        return json.loads(answer.read_text())

    def _install(self, *arguments: str) -> None:
        command = self._uv.pip("install", f"--python={self._python}", *arguments, cwd=self._folder)
        try:
            run(command, log=self._log)
        except CommandError as error:
            raise WoaError(
                "build-requirements",
                f"what its build requires cannot be installed: {explanation(error.output)}",
                "Put wheels of those, for this machine, in a folder and give it with --find-links.",
            ) from error
