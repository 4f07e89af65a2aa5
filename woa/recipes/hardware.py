"""The processor and the GPU that a build is made for, and how many jobs it runs."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from woa.recipes.model import Recipe
from woa.system.cpu import FEATURES, cpu_features
from woa.system.cuda import gpu_capabilities
from woa.system.host import Host
from woa.system.versions import numbers

_MEMORY_FOR_THE_SYSTEM_GB = 2


@dataclass(frozen=True)
class Hardware:
    """A host's hardware, looked up when it is asked for. Another host gets typical values."""

    recipe: Recipe
    host: Host
    asked_jobs: int | None = None

    @property
    def jobs(self) -> int:
        return self.asked_jobs or self.fitting_jobs

    @property
    def fitting_jobs(self) -> int:
        """The number of jobs that the cores and the memory allow."""
        spare_gb = self.host.memory / (1 << 30) - _MEMORY_FOR_THE_SYSTEM_GB
        by_memory = int(spare_gb / max(self.recipe.needs.memory_per_job_gb, 0.01))
        return max(1, min(self.host.cores, by_memory))

    @cached_property
    def features(self) -> Collection[str]:
        if self.host.arch != "x64":
            return ()
        return cpu_features() if self.host.live else FEATURES

    @cached_property
    def known_capabilities(self) -> list[str]:
        return list(self.recipe.needs.compute_capabilities or gpu_capabilities(self.host))

    @property
    def capabilities(self) -> str:
        """The compute capabilities, joined by commas; a typical one if none is known."""
        cuda = self.recipe.tools.get("cuda")
        is_old = cuda is not None and () < numbers(cuda.version) < (10,)
        return ",".join(self.known_capabilities) or ("5.0" if is_old else "7.5")
