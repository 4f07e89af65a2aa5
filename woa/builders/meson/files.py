"""The files with which woa starts Meson: its launcher, and woa's defaults."""

from pathlib import PurePath

from woa.recipes import prefixes
from woa.recipes.workspace import Workspace

LAUNCHER = "run-meson.py"
DEFAULTS = "defaults.ini"
# Meson's build files call this again, so it must be a file that finds Meson by itself.
_LAUNCHER = """\
import sys

sys.path.insert(0, {folder!a})
from mesonbuild import mesonmain

sys.exit(mesonmain.main())
"""
# In a file, so that an option may set them again in either of Meson's spellings.
_DEFAULTS = """\
[built-in options]
buildtype = 'release'
libdir = 'lib'
"""
_USES = """
[constants]
uses = '''@DIRNAME@/../{name}'''

[properties]
pkg_config_libdir = [uses / 'lib/pkgconfig', uses / 'share/pkgconfig']

[binaries]
cmake = 'cmake'

[cmake]
CMAKE_FIND_ROOT_PATH = uses
CMAKE_FIND_ROOT_PATH_MODE_INCLUDE = 'ONLY'
CMAKE_FIND_ROOT_PATH_MODE_LIBRARY = 'ONLY'
CMAKE_FIND_ROOT_PATH_MODE_PACKAGE = 'ONLY'
"""


def meson_files(workspace: Workspace, meson: PurePath) -> dict[str, str]:
    """The files by name. `meson` is the folder that holds the package mesonbuild."""
    defaults = _DEFAULTS
    if workspace.recipe.uses:
        defaults += _USES.format(name=prefixes.used(workspace).name)
    return {LAUNCHER: _LAUNCHER.format(folder=str(meson)), DEFAULTS: defaults}
