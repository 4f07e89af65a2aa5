"""meson-python, which takes its compilers from a cross file."""

from collections.abc import Sequence
from pathlib import PurePath

from woa.python.build.backends.backend import Backend, Configuration, TargetView
from woa.python.build.cross.compilers import Compilers
from woa.python.build.quirks import Settings
from woa.python.build.sdist import Sdist
from woa.system.files import write_file
from woa.toolchain.export.meson import meson_cross_file
from woa.toolchain.wrappers import quietly


class MesonPython(Backend):
    def fits(self, source: Sdist) -> bool:
        return source.backend == "mesonpy"

    def target_view(self, source: Sdist) -> TargetView:
        # It tags a wheel of the stable ABI for the Python that builds it.
        return TargetView(version=["mesonpy._tags"])

    def fixed_options(self, compilers: Compilers) -> Sequence[str | PurePath]:
        # As c_args, these would replace the project's own and its CFLAGS, or be replaced.
        # By its name, as ccache takes a second file for a second source.
        python = [f"-L{compilers.library.parent.as_posix()}", f"-l{compilers.library.stem}"]
        return quietly(*compilers.compile_options, *compilers.libraries.link_options, *python)

    def configure(self, compilers: Compilers, settings: Settings, jobs: int) -> Configuration:
        options = {"cmake_prefix_path": compilers.libraries.prefixes}
        cross_file = compilers.work / "cross.ini"
        text = meson_cross_file(compilers.toolchain, None, options, settings.meson_properties)
        write_file(cross_file, text)
        return Configuration(
            {
                "build-dir": str(compilers.work / "b"),
                "setup-args": [f"--cross-file={cross_file}", *settings.meson_options],
                "compile-args": [f"-j{jobs}"],
            },
            # In a cross build, Meson uses only a pkg-config that is named.
            {"PKG_CONFIG": "pkg-config"},
        )
