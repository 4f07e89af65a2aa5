"""meson-python, which takes its compilers from a cross file."""

import shlex

from woa.system.files import write_file
from woa.toolchain.export.meson import meson_cross_file
from woa.wheelhouse.backends.backend import Backend, Configuration, Pretence
from woa.wheelhouse.compilers import Compilers
from woa.wheelhouse.quirks import Settings
from woa.wheelhouse.sdist import Sdist


class MesonPython(Backend):
    def fits(self, source: Sdist) -> bool:
        return source.backend == "mesonpy"

    def pretence(self, source: Sdist) -> Pretence:
        # It tags a wheel of the stable ABI for the Python that builds it.
        return Pretence(version=["mesonpy._tags"])

    def configure(self, compilers: Compilers, settings: Settings, jobs: int) -> Configuration:
        def flags(*names: str) -> list[str]:
            """The user's flags, which a cross file's would replace."""
            return shlex.split(" ".join(settings.environment.get(name, "") for name in names))

        options: dict[str, object] = {}
        link = (compilers.library, *compilers.link_options, *flags("LDFLAGS"))
        for language, variable in (("c", "CFLAGS"), ("cpp", "CXXFLAGS")):
            options[f"{language}_args"] = (*compilers.compile_options, *flags("CPPFLAGS", variable))
            options[f"{language}_link_args"] = link
        options["cmake_prefix_path"] = compilers.libraries.prefixes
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
