import pytest

from woa.errors import WoaError
from woa.patching.apply import PatchConflict
from woa.sources import patch_stack
from woa.sources.patch_stack import PatchStack, WantedPatch
from woa.system.home import Home
from woa.system.progress import SILENT


def change(old, new, optional=False):
    text = f"--- a/file\n+++ b/file\n@@ -1 +1 @@\n-{old}\n+{new}\n".encode()
    return WantedPatch(f"{old}-{new}", f"{new}.patch", lambda: text, optional)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "file").write_text("a\n")
    return tmp_path / "file"


@pytest.fixture
def become(home, file):
    return lambda *patches: PatchStack(Home(home), file.parent, None, SILENT).become(patches)


def test_a_successor_replaces_its_patch_and_those_on_top(file, become):
    become(change("a", "b"), change("b", "c"))
    become(change("a", "b"), change("b", "c"))
    assert file.read_text() == "c\n"
    become(change("a", "x"))
    assert file.read_text() == "x\n"
    become()
    assert file.read_text() == "a\n"


def test_a_conflict_brings_the_old_patches_back(file, become):
    become(change("a", "b"), change("b", "c"))
    with pytest.raises(PatchConflict, match=r"z\.patch"):
        become(change("a", "x"), change("y", "z"))
    assert file.read_text() == "c\n"
    become()
    assert file.read_text() == "a\n"


def test_an_optional_patch_that_does_not_fit_is_passed_over(file, become):
    become(change("y", "z", optional=True), change("a", "b"))
    assert file.read_text() == "b\n"


def test_what_the_user_applied_is_never_reversed(file, become):
    file.write_text("b\n")
    become(change("a", "b"))
    become()
    assert file.read_text() == "b\n"


def test_edits_to_patched_lines_stay(file, become):
    become(change("a", "b"))
    file.write_text("mine\n")
    become(change("a", "b"))
    with pytest.raises(WoaError, match="edited in file"):
        become(change("a", "x"))
    assert file.read_text() == "mine\n"


@pytest.mark.parametrize("applied", [False, True])
def test_a_run_that_was_killed_is_taken_up(file, become, monkeypatch, applied):
    real = patch_stack.apply_patch

    def killed(*arguments, check=False, **options):
        result = real(*arguments, check=check or not applied, **options)
        if not check:
            raise KeyboardInterrupt
        return result

    with monkeypatch.context() as during, pytest.raises(KeyboardInterrupt):
        during.setattr(patch_stack, "apply_patch", killed)
        become(change("a", "b"))
    become(change("a", "x"))
    assert file.read_text() == "x\n"
