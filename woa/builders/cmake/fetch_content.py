"""What a CMake project would download: sources stand in for it, and --offline stops it."""

from woa.recipes.workspace import Workspace
from woa.system.host import Host
from woa.toolchain.export.cmake import cmake_text

STAND_INS_FILE = "sources.cmake"
# Where FetchContent keeps its sources, and the notes by which it knows when to fetch them again.
DOWNLOADS = ("_deps/*-src", "_deps/*-subbuild", "CMakeFiles/fc-*")
# curl, which CMake and git both use, refuses this scheme before it opens any connection.
_NO_PROXY = "offline://woa-was-run-with--offline"


def stand_ins(workspace: Workspace) -> str:
    """An initial cache, in which each source but the main one replaces its namesake."""
    lines = []
    for name in workspace.sources:
        if name != workspace.recipe.main_source:
            folder = cmake_text(workspace.tree_of(name))
            for spelling in dict.fromkeys([name.upper(), name.upper().replace("-", "_")]):
                lines.append(f'set(FETCHCONTENT_SOURCE_DIR_{spelling} "{folder}" CACHE PATH "")\n')
    return "".join(lines)


def blocking_downloads(host: Host) -> dict[str, str]:
    """Variables that fail FetchContent, ExternalProject and file(DOWNLOAD), but for local files."""
    proxies = {f"{scheme}_proxy": _NO_PROXY for scheme in ("http", "https", "ftp", "all")}
    proxies["no_proxy"] = "none.invalid"
    if host.is_windows:
        proxies = {name.upper(): value for name, value in proxies.items()}
    return {**proxies, "GIT_ALLOW_PROTOCOL": "file"}
