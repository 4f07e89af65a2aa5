"""meson-python, which takes its compilers from a cross file."""

from woa.system.files import write_file
from woa.toolchain.export.meson import meson_cross_file
from woa.wheelhouse.backends.backend import Backend, ConfigSettings
from woa.wheelhouse.compilers import COMPILE_OPTIONS, Compilers
from woa.wheelhouse.quirks import CrossSettings
from woa.wheelhouse.sdist import Sdist


class MesonPython(Backend):
    def fits(self, source: Sdist) -> bool:
        return source.backend == "mesonpy"

    def compiles(self, source: Sdist) -> bool:
        return True

    def needs_cxx(self, source: Sdist) -> bool:
        return True

    def config_settings(
        self, source: Sdist, compilers: Compilers, settings: CrossSettings, jobs: int
    ) -> ConfigSettings:
        options: dict[str, object] = {}
        for language in ("c", "cpp"):
            options[f"{language}_args"] = COMPILE_OPTIONS
            options[f"{language}_link_args"] = (compilers.library,)
        cross_file = source.root.with_name("cross.ini")
        text = meson_cross_file(compilers.toolchain, None, options, settings.meson_properties)
        write_file(cross_file, text)
        return {
            "build-dir": str(source.root.with_name("b")),
            "setup-args": [f"--cross-file={cross_file}", *settings.meson_options],
            "compile-args": [f"-j{jobs}"],
        }
