"""What a patch does to a tree, case by case."""

import os

import patch_ng
import pytest

from tests.support.patching import (
    FOLDER,
    History,
    executable,
    git,
    git_apply,
    link,
    read_tree,
    write_tree,
)
from woa.errors import UsageError, WoaError
from woa.patching.apply import Applied, PatchConflict, apply_patch, apply_series
from woa.patching.names import objection
from woa.system.process import which

TEXT = b"".join(b"line %d\n" % number for number in range(20))
EDITED = TEXT.replace(b"line 9\n", b"nine\n")
CRLF = TEXT.replace(b"\n", b"\r\n")
BLOB = bytes(range(256)) * 8
A_PATCH = b"--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n\\ No newline at end of file\n"
CASES = {
    "edit": ({"f": TEXT}, {"f": EDITED}),
    "append": ({"f": TEXT}, {"f": TEXT + b"more\n"}),
    "append a repeat": ({"f": b"x\n" * 9}, {"f": b"x\n" * 10}),
    "new empty file": ({}, {"d/__init__.py": b""}),
    "emptied": ({"f": TEXT}, {"f": b""}),
    "deleted with its folders": ({"d/e/f": TEXT, "g": b"g"}, {"g": b"g"}),
    "renamed and edited": ({"f": TEXT}, {"d/g": EDITED}),
    "copied while edited": ({"f": TEXT}, {"f": EDITED, "g": TEXT + b"more\n"}),
    "mode": ({"f": TEXT}, {"f": executable(TEXT)}),
    "link": ({"l": link("a"), "f": TEXT}, {"l": link("../b"), "f": link("l")}),
    "file to folder": ({"d": TEXT}, {"d/d": b"other\n"}),
    "link to folder": ({"d": link("e"), "e/f": TEXT}, {"d/f": b"new\n", "e/f": TEXT}),
    "no last newline": ({"f": TEXT, "g": b"a"}, {"f": TEXT[:-1], "g": b"b"}),
    "first line of CRLF": ({"f": CRLF}, {"f": b"top\r\n" + CRLF}),
    "mixed line ends": ({"f": CRLF}, {"f": CRLF.replace(b"9\r\n", b"9\n")}),
    "odd names": ({"café/a b": TEXT}, {"café/a b": EDITED, "x/dev/null": b"\xe9\n"}),
    "adds a patch": ({}, {"third_party/x.patch": A_PATCH}),
}


@pytest.fixture
def case(tmp_path):
    """Makes (patch, tree): the patch from `old` to `new`, or these bytes, and a tree of `files`."""

    def make(old, new, files=None):
        patch = tmp_path / "the.patch"
        if isinstance(new, dict):
            new = History(tmp_path / "history", [old, new]).diff(0, 1, "-C")
        patch.write_bytes(new)
        return patch, write_tree(tmp_path / "tree", old if files is None else files)

    return make


def refusal(patch, tree, kind=PatchConflict, **options):
    before = read_tree(tree)
    with pytest.raises(kind) as caught:
        apply_patch(patch, tree, **options)
    assert read_tree(tree) == before
    assert caught.value.fix
    return caught.value


def new_file(name):
    return f"--- /dev/null\n+++ b/{name}\n@@ -0,0 +1 @@\n+new\n".encode()


@pytest.mark.parametrize(("old", "new"), CASES.values(), ids=CASES)
def test_applies_once_and_reverses_once_without_git(case, monkeypatch, old, new):
    patch, tree = case(old, new)
    monkeypatch.setenv("PATH", "")
    for reverse, start, end in ((False, old, new), (True, new, old)):
        assert apply_patch(patch, tree, reverse=reverse, check=True).changed
        assert read_tree(tree) == start
        for changed in (True, False):
            assert apply_patch(patch, tree, reverse=reverse).changed == changed
            assert read_tree(tree) == end


@pytest.mark.parametrize("new", [EDITED, TEXT + b"more\n"], ids=["edit", "append"])
def test_hunks_are_found_at_an_offset(case, new):
    patch, tree = case({"f": TEXT}, {"f": new}, {"f": b"top\n" * 50 + TEXT})
    assert [apply_patch(patch, tree).changed for _ in range(2)] == [True, False]
    assert read_tree(tree) == {"f": b"top\n" * 50 + new}


def test_a_twin_block_is_not_patched_by_the_second_run(case):
    patch, tree = case({"f": TEXT}, {"f": EDITED}, {"f": TEXT + TEXT})
    assert [apply_patch(patch, tree).changed for _ in range(2)] == [True, False]
    assert read_tree(tree) == {"f": EDITED + TEXT}


def test_a_twin_block_at_an_offset_cannot_be_told_but_can_be_reversed(case):
    files = {"f": b"top\n" + TEXT + TEXT}
    patch, tree = case({"f": TEXT}, {"f": EDITED}, files)
    apply_patch(patch, tree)
    assert read_tree(tree) == {"f": b"top\n" + EDITED + TEXT}
    assert "cannot tell" in refusal(patch, tree).message
    apply_patch(patch, tree, reverse=True)
    assert read_tree(tree) == files


def test_a_patch_that_would_apply_for_ever_is_refused_at_once(case):
    text = b"--- a/f\n+++ b/f\n@@ -8,2 +8,3 @@\n x\n x\n+x\n"
    assert "cannot tell" in refusal(*case({"f": b"y\n" * 6 + b"x\nx\n"}, text)).message


def test_a_hunk_without_context_is_not_put_at_the_end(case):
    patch, tree = case({"f": TEXT}, b"--- a/f\n+++ b/f\n@@ -5,0 +6 @@\n+sixth\n")
    assert "no lines of context" in refusal(patch, tree).message


def test_lines_are_never_joined(case):
    text = b"--- a/f\n+++ b/f\n@@ -2,2 +2,2 @@\n-a\n+b\n z\n\\ No newline at end of file\n"
    refusal(*case({"f": b"top\na\nz\nmore\n"}, text))


def test_every_conflict_is_named_and_nothing_is_written(case):
    old = {name: name.encode() + TEXT for name in ("a", "crlf", "differs", "done", "gone", "kept")}
    new = {name: data.replace(TEXT, EDITED) for name, data in old.items()} | {"new": b"n\n"}
    del new["kept"]
    files = {"a": old["a"], "crlf": CRLF, "differs": b"x\n", "done": new["done"], "new": b"mine"}
    error = refusal(*case(old, new, files | {"kept": old["kept"] + b"my line\n"}))
    assert error.files == ["crlf", "differs", "done", "gone", "kept", "new"]
    assert error.message.splitlines()[1:] == [
        "  crlf: hunk 1 (line 7) does not match; the file has CRLF line ends and the patch "
        "expects LF",
        "  differs: hunk 1 (line 7) does not match",
        "  done: already has its part of the patch",
        "  gone: does not exist",
        "  kept: hunk 1 (line 1) does not match",
        "  new: already exists",
    ]


def test_an_edited_copy_is_not_deleted_by_reversing(case):
    old, new = CASES["copied while edited"]
    patch, tree = case(old, new, new | {"g": b"mine\n" + new["g"]})
    assert refusal(patch, tree, reverse=True).files == ["g"]


def test_a_new_file_replaces_an_empty_folder_only(case):
    patch, tree = case({"d": FOLDER}, new_file("d"))
    apply_patch(patch, tree)
    assert read_tree(tree) == {"d": b"new\n"}
    assert "d/mine is in the way" in refusal(*case({"d/mine": b""}, new_file("d"))).message
    assert refusal(*case({}, new_file("d/e") + new_file("d"))).files == ["d", "d/e"]


@pytest.mark.parametrize(
    "name",
    ["../out", "d/../../out", "/out", ".git/config", "d/.GIT./x", ".woa-patch/x", "x" * 256],
    ids=lambda name: name[:20],
)
def test_paths_stay_in_the_tree(case, tmp_path, name):
    assert refusal(*case({}, new_file(name))).files == [name]
    assert sorted(os.listdir(tmp_path)) == ["the.patch", "tree"]


@pytest.mark.parametrize("name", ["C:/x", "..\\x", "a/f:stream", "NUL", "d/aux.c", "a.", "a /b"])
def test_names_that_windows_would_misread(name):
    assert objection(name, windows=True)
    assert not objection(name, windows=False)


def test_no_link_is_followed(case, tmp_path):
    outside = write_tree(tmp_path / "outside", {"f": TEXT})
    edit = {"d/f": TEXT}, {"d/f": EDITED}
    assert "beyond the link d" in refusal(*case(*edit, {"d": link(outside)})).message
    assert "is a link" in refusal(*case(*edit, {"d/f": link(outside / "f")})).message
    assert refusal(*case({"d": link(outside)}, new_file("d/g"))).files == ["d/g"]
    patch, tree = case({}, {"d": link("../outside")})
    patch.write_bytes(patch.read_bytes() + new_file("d/g"))
    assert "d/g" in refusal(patch, tree).files
    assert read_tree(outside) == {"f": TEXT}


def test_permissions_are_kept(case):
    patch, tree = case({"f": TEXT, "g": b"g"}, {"f": EDITED, "g": executable(b"g")})
    (tree / "f").chmod(0o444)
    (tree / "g").chmod(0o640)
    apply_patch(patch, tree)
    assert (tree / "f").read_bytes() == EDITED
    assert [(tree / name).stat().st_mode & 0o777 for name in "fg"] == [0o444, 0o750]


def test_binary_changes_ignore_the_enclosing_repository_and_settings(case, tmp_path, monkeypatch):
    old = {"a": BLOB, "gone": b"\0gone", "f": TEXT}
    new = {"a": BLOB + b"\r\n", "made": b"\0\n\r\n", "f": EDITED}
    patch, tree = case(old, new)
    git(tmp_path, "init", "-q")
    (tmp_path / ".gitattributes").write_text("* text eol=crlf\n")
    (tmp_path / ".gitconfig").write_text("[broken\n")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / ".git"))
    program = which("git")
    monkeypatch.setenv("PATH", "")
    assert "needs git" in refusal(patch, tree, WoaError).message
    for reverse, end in ((False, new), (True, old)):
        for changed in (True, False):
            assert apply_patch(patch, tree, reverse=reverse, git=program).changed == changed
            assert read_tree(tree) == end


def test_another_binary_file_is_a_conflict(case):
    assert refusal(*case({"a": BLOB}, {"a": BLOB * 2}, {"a": BLOB[1:]})).files == ["a"]


def test_a_wrong_result_from_patch_ng_is_caught(case, monkeypatch):
    real = patch_ng.PatchSet.patch_stream
    monkeypatch.setattr(patch_ng.PatchSet, "patch_stream", lambda *given: list(real(*given))[:-1])
    assert "patch-ng" in refusal(*case({"f": TEXT}, {"f": EDITED}), WoaError).message


def test_a_series_writes_only_its_net_change(tmp_path):
    base = {"same": TEXT, "f": b"0\n", "idle": b""}
    trees = [base, base | {"same": EDITED, "f": b"1\n"}, base | {"same": EDITED, "f": b"2\n"}]
    history = History(tmp_path / "history", trees)
    old, new = tmp_path / "old.patch", tmp_path / "new.patch"
    old.write_bytes(history.diff(0, 1))
    new.write_bytes(history.diff(0, 2))
    tree = write_tree(tmp_path / "tree", trees[1])
    for name in base:
        os.utime(tree / name, (1, 1))

    with pytest.raises(PatchConflict, match=r"old\.patch"):
        apply_series([(old, True), (new, False), (old, False)], tree)
    assert read_tree(tree) == trees[1]

    assert apply_series([(old, True), (new, False)], tree) == [Applied(True, ["f", "same"])] * 2
    assert read_tree(tree) == trees[2]
    assert [name for name in base if (tree / name).stat().st_mtime != 1] == ["f"]


def test_mails_build_on_each_other(case, tmp_path):
    trees = [{"f": TEXT}, {"g": TEXT, "new": b"1\n"}, {"g": EDITED, "new": b"2\n"}]
    patch, tree = case(trees[0], History(tmp_path / "history", trees).mails(0, 2))
    assert apply_patch(patch, tree) == Applied(True, ["f", "g", "new"])
    assert read_tree(tree) == trees[2]
    apply_patch(patch, tree, reverse=True)
    assert read_tree(tree) == trees[0]


def test_mails_that_git_apply_gets_wrong_are_refused(case, tmp_path):
    mails = History(tmp_path / "history", [{"f": TEXT}, {"f": EDITED}, {}]).mails(0, 2)
    assert git_apply(tmp_path / "git", {"f": TEXT}, mails) != {}
    assert "later commit" in refusal(*case({"f": TEXT}, mails), WoaError).message


@pytest.mark.parametrize(
    "header",
    [
        "--- f.orig\t2024-01-02 03:04:05.000000000 +0100\n+++ f\t2024-01-02 03:04:06 +0100\n",
        "--- f 2024-01-02 03:04:05 +0100\n+++ f.new 2024-01-02 03:04:06 +0100\n",
        "Index: f\n====\n--- f\t(revision 4)\n+++ f\t(working copy)\n",
        "Why: caf\xe9.\n--- not a diff\n+++ at all\n\n--- old/f\n+++ new/f\n",
    ],
)
def test_plain_headers_and_prose(case, header):
    patch, tree = case({"f": b"a\n\n"}, header.encode("latin-1") + b"@@ -1,2 +1,2 @@\n-a\n+b\n\n")
    apply_patch(patch, tree)
    assert read_tree(tree) == {"f": b"b\n\n"}


def resaved(patch, encoding, end="\r\n", read_as="utf-8"):
    lines = patch.read_bytes().decode(read_as).splitlines()
    patch.write_bytes("".join(line + end for line in lines).encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_patch_saved_by_powershell_gives_the_same_tree(case, encoding):
    old = {"lf": TEXT, "crlf": CRLF, "gone": b"a\r\n", "open": b"a\nb", "blob": BLOB}
    new = {"lf": EDITED, "crlf": CRLF + b"z\r\n", "open": b"a\nc", "blob": BLOB + b"x"}
    new |= {"new é": "é\n".encode(), "new.bat": b"rem\r\n", "empty": b""}
    patch, tree = case(old, new)
    resaved(patch, encoding)
    for reverse, end in ((False, new), (False, new), (True, old)):
        apply_patch(patch, tree, reverse=reverse)
        assert read_tree(tree) == end


def test_a_plain_crlf_patch_follows_the_tree(case, tmp_path):
    text = (b"--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n" + new_file("g")).replace(b"\n", b"\r\n")
    for end in (b"\n", b"\r\n"):
        patch, tree = case({"f": b"a" + end}, text)
        apply_patch(patch, tree)
        assert read_tree(tree) == {"f": b"b" + end, "g": b"new" + end}
    assert git_apply(tmp_path / "git", {"f": b"a\r\n"}, text) == read_tree(tree)


def test_what_powershell_has_spoilt_is_refused(case):
    patch, tree = case({"f": TEXT}, {"f": TEXT + "é\n".encode()})
    resaved(patch, "utf-16", read_as="cp437")
    assert "altered its text" in refusal(patch, tree).message
    patch, tree = case({"f": TEXT}, {"f": TEXT + b"mixed\r\n"})
    resaved(patch, "utf-16")
    assert "altered its text" in refusal(patch, tree).message


def test_stale_ids_in_an_edited_patch_do_no_harm(case):
    patch, tree = case({"f": TEXT}, {"f": EDITED})
    patch.write_bytes(patch.read_bytes().replace(b"+nine", b"+neun"))
    assert [apply_patch(patch, tree).changed for _ in range(2)] == [True, False]
    assert read_tree(tree) == {"f": EDITED.replace(b"nine", b"neun")}


GIT = b"diff --git a/f b/f\n"
START = b"--- a/f\n+++ b/f\n@@ -1 +1 @@\n"
UNREADABLE = {
    "no unified diff": b"",
    "line 5: it is cut short inside": START + b"-a\n",
    "line 5: it is cut short, or": START + b"-a\n+b",
    "line 6: the hunk has more lines": START + b"-a\n+b\n+c\n",
    "line 5: the hunk does not have": START + b"-a\nb\n",
    "belongs to no file": START + b"-a\n+b\n c\n@@ -9 +9 @@\n",
    "--binary": GIT + b"index 1234567..89abcde 100644\nBinary files a/f and b/f differ\n",
    "--no-color": b"\x1b[1m" + GIT,
    "combined diff": b"diff --cc f\n",
    "submodule": GIT + b"index 1234567..89abcde 160000\n" + START + b"-a\n+b\n",
    "hunks for f are missing": GIT + b"new file mode 100644\nindex 0000000..89abcde\n",
    "one file twice": b"diff --git a/old/f b/new/f\n" + START + b"-a\n+b\n",
    "needs both": GIT + b"old mode 100644\n",
    "damaged mode": GIT + b"old mode 100644\nnew mode \n",
    "binary change is cut short": GIT + b"GIT binary patch\nliteral 0\nHcmV?d00001\n" + GIT,
    "contradicts": GIT + START.replace(b"b/f", b"b/g") + b"-a\n+b\n",
    "mailinfo": b"Content-Transfer-Encoding: quoted-printable\n\n" + START + b"-a\n+b=3D\n",
    "CR alone": (START + b"-a\n+b\n").replace(b"\n", b"\r"),
    "damaged UTF-16": "text".encode("utf-16")[:-1],
}


@pytest.mark.parametrize(("cause", "text"), UNREADABLE.items(), ids=UNREADABLE)
def test_an_unreadable_patch_names_the_cause(case, cause, text):
    assert cause in refusal(*case({"f": b"a\n"}, text), UsageError).message


def test_a_huge_patch_is_refused(case):
    patch, tree = case({}, b"")
    os.truncate(patch, 65 << 20)
    assert "64 MiB" in refusal(patch, tree, UsageError).message
