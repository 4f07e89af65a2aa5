"""Builds a wheel with the target's own Python, on a machine that runs it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from woa.errors import WoaError
from woa.python.build.environment import BuildEnvironment
from woa.python.build.sdist import Sdist
from woa.python.build.source_build import SourceBuild
from woa.python.resolve.uv import Uv
from woa.system.files import write_file
from woa.system.pip import index_options, pip
from woa.system.process import Command

# pip fetches what the build requires, so its settings must survive a made environment.
_PIP_VARIABLES = ("APPDATA", "USERPROFILE", "HOME", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE")


@dataclass(frozen=True)
class NativeBuild:
    python: Path
    env: Mapping[str, str] | None
    uv: Uv

    def build(self, job: SourceBuild, source: Sdist) -> Path:
        # Without --verbose, pip hides a compiler's failure that the project survives.
        options = ["--no-deps", "--verbose", "--wheel-dir", str(job.work)]
        for key, values in job.settings.config_settings.items():
            for value in [values] if isinstance(values, str) else values:
                options.append(f"--config-settings={key}={value}")
        places = index_options(self.uv.folders, self.uv.offline)
        python, env = self.python, self.variables(job)
        if (job.work / "env").is_dir() or not job.is_isolated:
            # The build finds the programs that before-build has installed.
            environment = BuildEnvironment(job, self.uv, self.python)
            environment.add_tools()
            env["PATH"] = os.pathsep.join([str(environment.python.parent), env.get("PATH", "")])
            if not job.is_isolated:
                python, options = environment.python, [*options, "--no-build-isolation"]
        argv = pip([python], "wheel", *options, *places, source.root)
        with job.reporter.task(f"Building {job}"):
            job.run(Command(argv, job.work, env))
        wheel = next(job.work.glob("*.whl"), None)
        if wheel is None:
            raise WoaError("no-wheel", "pip succeeded, but made no wheel")
        return wheel

    def variables(self, job: SourceBuild) -> dict[str, str]:
        """The build's whole environment."""
        pips = {
            name: value
            for name, value in os.environ.items()
            if name in _PIP_VARIABLES or name.startswith("PIP_") or name.upper().endswith("_PROXY")
        }
        env = job.variables(pips | dict(os.environ if self.env is None else self.env))
        env |= job.install_options(self.uv.settings).pip_variables()
        if job.distutils_settings:
            write_file(job.work / "distutils.cfg", job.distutils_settings)
            env.setdefault("DIST_EXTRA_CONFIG", str(job.work / "distutils.cfg"))
        job.libraries.write_pkg_config(job.work / "pkgconfig")
        for name, value in job.libraries.msvc_variables(job.work / "pkgconfig").items():
            env[name] = os.pathsep.join(filter(None, [value, env.get(name)]))
        # A cached wheel would come without the log that shows whether its extensions compiled.
        return env | {"PIP_NO_CACHE_DIR": "1", "PIP_NO_INPUT": "1"}
