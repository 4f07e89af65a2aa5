"""Bazel's flags for each profile. A recipe keeps its own flags unless a profile is named."""

import re

from woa.builders.profiles import choose_profile, named_profile
from woa.builders.project import Project
from woa.recipes.names import Profile

_SETS_MODE = re.compile(r"-c|--compilation_mode(=.*)?")


def bazel_profile(project: Project) -> Profile | None:
    recipe, options = project.recipe, project.options
    if not named_profile(recipe, options):
        return None
    return choose_profile(recipe, options, [], _SETS_MODE.fullmatch)


def profile_flags(project: Project) -> list[str]:
    if project.profile is None:
        return []
    if project.profile == "debug":
        return ["--compilation_mode=dbg"]
    compiler = project.toolset.compiler
    is_like_msvc = compiler.flavour == "clang-cl" if compiler else project.host.is_windows
    flags = ["--compilation_mode=opt"]
    flags += ["--features=generate_pdb_file"] if is_like_msvc else ["--copt=-g", "--strip=never"]
    if project.profile == "checked":
        # Bazel puts --copt after the toolchain's -DNDEBUG. The suffix gives it another folder.
        flags += ["--copt=-UNDEBUG", "--platform_suffix=checked"]
    return flags
