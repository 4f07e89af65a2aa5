"""A recipe's `[needs]` table: what doctor holds a machine to."""

import re
from dataclasses import dataclass

from woa.errors import UsageError


@dataclass(frozen=True)
class Needs:
    project: str = ""  # name==version, for the version pairs that are known to fail
    disk_gb: float = 2
    memory_per_job_gb: float = 0.5
    path_length: int = 150  # how many characters the longest output's path adds to WOA_HOME
    compute_capabilities: tuple[str, ...] = ()  # left empty, nvidia-smi is asked
    symlinks: bool = False  # the build itself makes symbolic links
    runtime_dlls: tuple[str, ...] = ()  # of the Visual C++ runtime, loaded by what the build runs

    def __post_init__(self) -> None:
        if self.project and not re.fullmatch(r"[\w.-]+ ?== ?[0-9][\w.+-]*", self.project):
            raise _refused("project", self.project, '"tensorflow==2.9.0"')
        for key in ("disk_gb", "memory_per_job_gb", "path_length"):
            if not 0 <= getattr(self, key) < 1e6:
                raise _refused(key.replace("_", "-"), getattr(self, key), "2")
        for capability in self.compute_capabilities:
            if not re.fullmatch(r"[0-9]{1,2}\.[0-9]", capability):
                raise _refused("compute-capabilities", capability, '["6.1", "7.5"]')
        for name in self.runtime_dlls:
            if not re.fullmatch(r"[\w.+-]+\.dll", name, re.IGNORECASE):
                raise _refused("runtime-dlls", name, '["msvcp140.dll"]')


def _refused(key: str, value: object, example: str) -> UsageError:
    return UsageError(
        "bad-recipe", f"needs.{key} cannot be {value!r}", f"Write it like {key} = {example}"
    )
