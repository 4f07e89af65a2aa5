"""A private Python on this machine, which runs a project's build backend."""

import json
import os
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from importlib.metadata import distributions
from pathlib import Path

from woa.engine.job import digest_of
from woa.errors import CommandError, WoaError
from woa.python.build.cross.platform_files import take_platform_files
from woa.python.build.host_tools import add_host_tools
from woa.python.build.source_build import SourceBuild
from woa.python.env.command import venv_command
from woa.python.resolve.errors import explanation
from woa.python.resolve.uv import Uv
from woa.system.files import copy_file, write_file
from woa.system.pip import Venv
from woa.system.process import Command
from woa.toolchain.targets import Target

_GUEST = Path(__file__).parent / "cross/guest"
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
_RUST_TARGETS = {"arm64": "aarch64-pc-windows-msvc", "amd64": "x86_64-pc-windows-msvc"}
# On Windows setuptools would look for Visual Studio.
_DISTUTILS_SETTINGS = "[build_ext]\ncompiler = unix\n[build_clib]\ncompiler = unix\n"


class BuildEnvironment:
    """The job's venv, which is made from `base` unless an earlier step of the job has made it."""

    def __init__(self, job: SourceBuild, uv: Uv, base: Path = Path(sys.executable)) -> None:
        self._job = job
        self._folder = folder = job.work / "env"
        self._uv, self._options = job.install_options(uv.settings).for_uv(uv)
        self.required: list[str] = []
        venv = Venv(folder, is_windows=os.name == "nt")
        self.python = Path(venv.python)
        self._site = Path(venv.site_packages(sysconfig.get_python_version()))
        self._was_used = self.python.exists()
        # Each release that `install` has put in, with a digest of its files.
        self.packages: dict[str, str] = {}
        if self._was_used:
            return
        # uv installs into it, as pip cannot choose wheels for another platform.
        job.run(Command(venv_command([base], venv, with_pip=False)))
        for module in _GUEST.glob("[a-z]*.py"):
            copy_file(module, self._site / f"woa_{module.name}")
        write_file(self._site / "woa.pth", "import woa_startup\n")
        write_file(folder / "distutils.cfg", _DISTUTILS_SETTINGS + job.distutils_settings)
        job.libraries.write_pkg_config(folder / "pkgconfig")

    def install(self, requirements: Sequence[str]) -> None:
        """Install what the build requires. Without isolation, that is left to before-build."""
        if not (requirements and self._job.is_isolated):
            return
        self.required += requirements
        write_file(self._folder / "requirements.txt", "\n".join(self.required))
        # An isolated build would not get the older versions that before-build has installed.
        afresh = ["--upgrade"] if self._was_used else []
        self._install("--requirements=requirements.txt", *self._options, *afresh)
        for package in distributions(path=[str(self._site)]):
            files = sorted((str(it), it.hash.value) for it in package.files or () if it.hash)
            # Not the installer's own notes, which have the time.
            own = [file for file in files if not file[0].endswith("uv_cache.json")]
            self.packages[f"{package.name}=={package.version}"] = digest_of(own)[:16]

    def add_tools(self) -> None:
        """Add the pip and delvewheel that a project's commands expect."""
        add_host_tools(self._site, self.python)

    def install_tools(self, requirements: Sequence[str], constraints: Sequence[str] = ()) -> None:
        if requirements:
            write_file(self._folder / "tools.txt", "\n".join(constraints))
            self._install("--constraint=tools.txt", *requirements)

    def take_platform_files(self, machine: Target) -> None:
        take_platform_files(self._site, self._folder / "windows", machine, self._install)

    def cross_variables(
        self, python: Mapping[str, object], variables: Mapping[str, str]
    ) -> dict[str, str]:
        """The whole environment of a cross build. `python` describes the target's Python."""
        env = {name: value for name, value in os.environ.items() if name not in _HOST_VARIABLES}
        # Left alone, this machine's cargo and go would build for this machine.
        machine = str(python["platform"]).removeprefix("win-")
        env |= {"GOOS": "windows", "GOARCH": machine, "CARGO_BUILD_TARGET": _RUST_TARGETS[machine]}
        env = self._job.variables(env | dict(variables))
        return env | {
            "PATH": f"{self.python.parent}{os.pathsep}{env.get('PATH', '')}",
            "WOA_TARGET_PYTHON": json.dumps(python),
            "DIST_EXTRA_CONFIG": str(self._folder / "distutils.cfg"),
            # pkg-config would answer with this machine's libraries.
            "PKG_CONFIG_LIBDIR": str(self._folder / "pkgconfig"),
            "PYTHONUNBUFFERED": "1",
            "PYTHONUTF8": "1",
        }

    def activated(self, env: Mapping[str, str]) -> dict[str, str]:
        """`env` for a shell, in which pip and uv install into this venv from woa's indexes."""
        uv = self._uv.pip(cwd=self._folder)
        of_uv = {name: value for name, value in (uv.env or {}).items() if name.startswith("UV_")}
        path = [str(self.python.parent), env.get("PATH", ""), os.path.dirname(uv.words[0])]
        links = [folder.as_uri() for folder in self._uv.folders]
        own = {
            "PATH": os.pathsep.join(path),
            "VIRTUAL_ENV": str(self._folder),
            "PIP_FIND_LINKS": " ".join(links + self._uv.places("find-links")),
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIP_NO_INPUT": "1",
        }
        if self._uv.offline:
            own["PIP_NO_INDEX"] = "1"
        return of_uv | {name: value for name, value in env.items() if name != "UV_PYTHON"} | own

    def _install(self, *arguments: str) -> None:
        command = self._uv.pip("install", f"--python={self.python}", *arguments, cwd=self._folder)
        try:
            self._job.run(command)
        except CommandError as error:
            raise WoaError(
                "build-requirements",
                f"what its build requires cannot be installed: {explanation(error.output)}",
                "Put wheels of those, for this machine, in a folder and give it with --find-links."
                + (" They must fit the build's constraints." if self._options else ""),
            ) from error
