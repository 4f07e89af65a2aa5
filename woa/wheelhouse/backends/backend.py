"""What the wheelhouse asks of a kind of build backend."""

from typing import Protocol

from woa.wheelhouse.compilers import Compilers
from woa.wheelhouse.quirks import CrossSettings
from woa.wheelhouse.sdist import Sdist

ConfigSettings = dict[str, str | list[str]]


class Backend(Protocol):
    """A build backend, or a family of them."""

    def fits(self, source: Sdist) -> bool:
        """Whether this builds the project."""

    def compiles(self, source: Sdist) -> bool:
        """Whether the build is sure to need a compiler. If not, it is first tried without one."""

    def needs_cxx(self, source: Sdist) -> bool:
        """Whether the build may link C++, whose runtime takes minutes to prepare."""

    def config_settings(
        self, source: Sdist, compilers: Compilers, settings: CrossSettings, jobs: int
    ) -> ConfigSettings | None:
        """The settings for its hooks. Files that they name are written beside the source."""
