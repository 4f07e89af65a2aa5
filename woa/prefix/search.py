"""How compilers and build systems are led to what a recipe `uses`, and away from the host's."""

import shlex
import subprocess
from pathlib import PurePath

from woa.prefix.libraries import Libraries
from woa.recipes import prefixes
from woa.recipes.workspace import Workspace
from woa.toolchain.export.meson import Settings
from woa.toolchain.wrappers import Wrapper, quietly

_CMAKE = """
# What the recipe uses.
get_filename_component(WOA_USES "${{CMAKE_CURRENT_LIST_DIR}}/../{name}" ABSOLUTE)
list(APPEND CMAKE_PREFIX_PATH "${{WOA_USES}}")
list(APPEND CMAKE_FIND_ROOT_PATH "${{WOA_USES}}")
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES "${{WOA_USES}}/include")
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES "${{WOA_USES}}/include")
# Not while CMake probes the compiler: it would take the folder for built in, and never pass it.
file(STRINGS "${{CMAKE_SOURCE_DIR}}/CMakeLists.txt" WOA_PROBE REGEX "/CMake[A-Za-z]+CompilerABI")
if(NOT WOA_PROBE)
  link_directories("${{WOA_USES}}/lib")
endif()
"""


def search_variables(workspace: Workspace) -> dict[str, str]:
    """The variables that pkg-config and CMake go by."""
    if not workspace.recipe.uses:
        return {}
    return {
        "CMAKE_PREFIX_PATH": str(prefixes.used(workspace)),
        "PKG_CONFIG": "pkg-config",
        "PKG_CONFIG_LIBDIR": workspace.host.path_separator.join(
            map(str, _pkg_config_folders(workspace))
        ),
    }


def flag_variables(workspace: Workspace) -> dict[str, str]:
    """The variables that configure scripts and Make's own rules go by."""
    if not workspace.recipe.uses:
        return {}
    join = subprocess.list2cmdline if workspace.host.is_windows else shlex.join
    headers, libraries = _flags(workspace)
    return {"CPPFLAGS": join([headers]), "LDFLAGS": join([libraries])}


def searching(compiler: PurePath, workspace: Workspace) -> Wrapper:
    """A compiler that needs no flags to find them, for commands that pass none on."""
    used = Libraries((prefixes.used(workspace),))
    return Wrapper([compiler, *quietly(*used.compile_options, *used.link_options)])


def cmake_lines(workspace: Workspace) -> str:
    """The end of the toolchain file."""
    return _CMAKE.format(name=prefixes.used(workspace).name) if workspace.recipe.uses else ""


def meson_options(workspace: Workspace) -> Settings:
    """The cross file's built-in options."""
    if not workspace.recipe.uses:
        return {}
    headers, libraries = _flags(workspace)
    return {
        "cmake_prefix_path": (prefixes.used(workspace),),
        **{f"{language}_args": (headers,) for language in ("c", "cpp")},
        **{f"{language}_link_args": (libraries,) for language in ("c", "cpp")},
    }


def _flags(workspace: Workspace) -> tuple[str, str]:
    prefix = prefixes.used(workspace).as_posix()
    return f"-I{prefix}/include", f"-L{prefix}/lib"


def _pkg_config_folders(workspace: Workspace) -> list[PurePath]:
    return [prefixes.used(workspace) / name / "pkgconfig" for name in ("lib", "share")]
