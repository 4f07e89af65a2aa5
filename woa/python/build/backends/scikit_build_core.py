"""scikit-build-core, which takes its compilers and the target's Python from a toolchain file."""

from collections.abc import Iterable
from pathlib import Path, PurePath

from woa.python.build.backends.backend import Backend, Configuration, TargetView
from woa.python.build.cross.compilers import Compilers
from woa.python.build.quirks import Settings
from woa.python.build.sdist import Sdist
from woa.system.files import write_file
from woa.toolchain.export.cmake import TOOLCHAIN_FILE, cmake_files

_MODULES = Path(__file__).parent / "cmake"


class ScikitBuildCore(Backend):
    def fits(self, source: Sdist) -> bool:
        wraps = bool(source.backend_path) and source.builds_with("scikit-build-core")
        return wraps or source.backend == "scikit_build_core.build"

    def target_view(self, source: Sdist) -> TargetView:
        return TargetView(
            windows=["scikit_build_core.settings.skbuild_overrides"],
            version=["scikit_build_core.builder.builder", "scikit_build_core.builder.wheel_tag"],
        )

    def configure(self, compilers: Compilers, settings: Settings, jobs: int) -> Configuration:
        toolchain_file = compilers.work / TOOLCHAIN_FILE
        write_file(toolchain_file, _toolchain_text(compilers))
        return Configuration(
            # Its default is a temporary folder, whose name would get into the binaries.
            {"build-dir": str(compilers.work / "b").replace("{", "{{").replace("}", "}}")},
            {
                "CMAKE_TOOLCHAIN_FILE": str(toolchain_file),
                "CMAKE_GENERATOR": "Ninja",
                "CMAKE_BUILD_PARALLEL_LEVEL": str(jobs),
            },
        )


def _toolchain_text(compilers: Compilers) -> str:
    target = compilers.target
    values: dict[str, Iterable[PurePath | str]] = {
        "WOA_PYTHON_INCLUDE": [compilers.python.include],
        "WOA_PYTHON_LIBRARY": [compilers.library],
        "WOA_PYTHON_VERSION": [target.full_version],
        "WOA_PYTHON_SOABI": [f"{target.abi}-{target.platform}"],
        "WOA_PREFIXES": compilers.libraries.prefixes,
        "WOA_COMPILE_OPTIONS": compilers.compile_options,
        "WOA_LINK_OPTIONS": compilers.libraries.link_options,
        "WOA_WORK": [compilers.work],
    }
    lines = [f"set({name} {' '.join(map(_literal, words))})" for name, words in values.items()]
    lines.append(f"include({_literal(_MODULES / 'extension.cmake')})")
    return "\n".join([cmake_files(compilers.toolchain, None)[TOOLCHAIN_FILE], *lines, ""])


def _literal(word: PurePath | str) -> str:
    return f"[==[{word.as_posix() if isinstance(word, PurePath) else word}]==]"
