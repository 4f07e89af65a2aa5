"""What has changed in a tree that woa made, leaving out woa's own patches, edits and links."""

from contextlib import suppress
from pathlib import Path

from woa.patching.apply import open_tree
from woa.patching.model import Blob, FileConflict
from woa.sources.edits import MadeEdits
from woa.sources.inventory import blob_signature
from woa.sources.own_tree import OwnTree
from woa.sources.patch_stack import PatchStack
from woa.system.home import Home
from woa.system.links import link_leads_into
from woa.system.progress import SILENT


def users_edits(home: Home, tree: OwnTree, git: Path | None) -> dict[str, str | None]:
    """The signature of each such file. It needs no room on the disk."""
    edits, outputs = MadeEdits(home, tree.folder), Path(home.bazel_outputs)
    return {
        name: now
        for name, now in tree.differences(_undone(home, tree, edits, git)).items()
        if not (edits.is_own_link(name) or link_leads_into(tree.folder / name, outputs))
    }


def _undone(home: Home, tree: OwnTree, edits: MadeEdits, git: Path | None) -> dict[str, str | None]:
    """The signatures that files would have without woa's edits and patches."""
    staged = open_tree(tree.folder)
    for name in {edit.file for edit in edits.edits}:
        with suppress(FileConflict):
            if blob := staged.read(name):
                staged.write(name, Blob(edits.without_edits(name, blob.data), blob.mode))
    staged = PatchStack(home, tree.folder, git, SILENT).unpatched(staged)
    return {name: blob_signature(blob) for name, blob in staged.edits.items()}
