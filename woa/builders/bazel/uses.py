"""Offers Bazel what the recipe `uses`, as if it were the system's headers and libraries."""

import hashlib
from pathlib import Path, PurePath

from woa.builders.project import Project
from woa.engine.folders import files_in
from woa.engine.session import Session
from woa.engine.steps import Call, Step
from woa.formats.bazelrc import rc_lines
from woa.recipes import prefixes
from woa.system.files import sha256_of, write_file


def header_folders(project: Project) -> list[PurePath]:
    return [prefixes.used(project.workspace) / "include"] if project.recipe.uses else []


def rc_text(project: Project) -> str:
    """The lines for woa's bazelrc."""
    if not project.recipe.uses:
        return ""
    prefix = prefixes.used(project.workspace).as_posix()
    flags = [f"--copt=-I{prefix}/include", _search_flag(project, "lib")]
    return rc_lines("build", flags) + rc_lines("try-import", [_digest_file(project).as_posix()])


def digest_steps(project: Project) -> list[Step]:
    """Bazel does not watch the system's files, so their digest goes into every action's key."""

    def write(session: Session) -> None:
        files = files_in(Path(prefixes.used(project.workspace)))
        hashes = [(name, sha256_of(path)) for name, path in files.items()]
        digest = hashlib.sha256(ascii(hashes).encode()).hexdigest()
        # Compiling and linking do not go by that variable. The folder is only a name.
        flags = [f"--action_env=WOA_USES={digest}", f"--copt=-DWOA_USES_{digest[:16]}"]
        write_file(file, rc_lines("build", [*flags, _search_flag(project, digest[:16])]))
        session.made(file)

    file = Path(_digest_file(project))
    return [Call(f"write {file}", write)] if project.recipe.uses else []


def flags_for_tests(project: Project) -> list[str]:
    """The flags that put the DLLs on a test's PATH, ahead of the user's, where ssh lies."""
    if not project.recipe.uses:
        return []
    folders = [str(prefixes.used_on_path(project.workspace)), project.host.environ.get("PATH", "")]
    folders.append(project.environment.variables()["PATH"])
    return [f"--test_env=PATH={project.host.path_separator.join(filter(None, folders))}"]


def _search_flag(project: Project, folder: str) -> str:
    compiler = project.toolset.compiler
    search = "/LIBPATH:" if compiler and compiler.flavour == "clang-cl" else "-L"
    return f"--linkopt={search}{prefixes.used(project.workspace).as_posix()}/{folder}"


def _digest_file(project: Project) -> PurePath:
    return project.workspace.toolchain / "uses.bazelrc"
