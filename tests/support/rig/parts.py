"""What the rig's parts have in common: they are cached, and rebuilt when their source changes."""

import shutil
import zlib
from dataclasses import replace
from pathlib import Path

from tests.support.cache import SHARED_HOME, ZIG_CACHE, cached, call
from woa.store.pins import load_pins
from woa.store.store import Store
from woa.system.home import Home
from woa.system.host import this_host
from woa.system.progress import SILENT
from woa.toolchain.toolchain import choose_toolchain, prepare

HERE = Path(__file__).parent
COMPILER_HOME = {"WOA_HOME": SHARED_HOME, "ZIG_GLOBAL_CACHE_DIR": ZIG_CACHE}


def cached_part(name, make, *sources):
    """Like `cached`. `sources` are the files and folders beside this one that shape the part."""
    checksum = 0
    for source in sources:
        for path in [HERE / source, *sorted((HERE / source).rglob("*"))]:
            if path.is_file() and "__pycache__" not in path.parts:
                checksum = zlib.crc32(path.read_bytes(), checksum)
    return cached(f"rig-{name}-{checksum:08x}", make)


def prepared_toolchain(target, *, cxx):
    """woa's toolchain in the shared home, ready to link."""
    host = replace(
        this_host(), home=Home(SHARED_HOME), environ={"ZIG_GLOBAL_CACHE_DIR": str(ZIG_CACHE)}
    )
    toolchain = choose_toolchain(host, load_pins(), target=target)
    prepare(toolchain, Store(Home(SHARED_HOME)), SILENT, cxx=cxx)
    return toolchain


def compile_for_x64(*arguments):
    """woa's C compiler, for the target that `woa cc` does not offer."""
    return call(prepared_toolchain("x64", cxx=False).tool("cc"), "-O2", *arguments)


def link_tree(source, target):
    """Copies a folder in no time, as hard links. Nothing may then change a file in place."""
    shutil.copytree(source, target, symlinks=True, copy_function=_link, dirs_exist_ok=True)


def _link(source, target):
    Path(target).hardlink_to(source)
