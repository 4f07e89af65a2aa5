"""Binary changes, which git applies to a copy, away from any repository or configuration."""

import os
import tempfile
from pathlib import Path

from woa.errors import UsageError, WoaError
from woa.patching.model import Change, FileConflict, has_id
from woa.patching.reading import REMAKE
from woa.system.process import Command, run, which


def patch_binary(data: bytes, change: Change, git: Path | None) -> bytes:
    if change.old and not has_id(data, change.old_id):
        raise FileConflict("is not the binary file that the patch was made from")
    if not change.new:
        return b""
    git = git or which("git")
    if git is None:
        raise WoaError(
            "tool-missing",
            f"the patch changes the binary file {change.new}, which needs git",
            "Install git, or put it on PATH, then run this again.",
        )
    header = "diff --git a/file b/file\n" + ("" if change.old else "new file mode 100644\n")
    header += f"index {change.old_id}..{change.new_id}\nGIT binary patch\n"
    with tempfile.TemporaryDirectory(prefix="woa-") as folder:
        copy = Path(folder, "file")
        if change.old:
            copy.write_bytes(data)
        command = Command([git.absolute(), "apply"], copy.parent, _isolated(copy.parent))
        result = run(command, stdin=header.encode() + change.binary[0] + b"\n\n", check=False)
        patched = copy.read_bytes() if result.returncode == 0 else None
    if patched is None or not has_id(patched, change.new_id):
        said = result.output.partition("\n")[0]
        raise UsageError(
            "patch-failed", f"git cannot apply the binary change to {change.new}: {said}", REMAKE
        )
    return patched


def _isolated(folder: Path) -> dict[str, str]:
    """A GIT_DIR that does not exist stops git from looking for a repository further up."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    nowhere = str(folder / "none")
    return kept | {
        "GIT_DIR": nowhere,
        "HOME": nowhere,
        "XDG_CONFIG_HOME": nowhere,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
    }
