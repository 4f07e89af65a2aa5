"""`woa patch apply`, here and as a Windows program."""

import json

import pytest

from tests.support.cli import ROOT, woa
from tests.support.patching import History, executable, link, read_tree, write_tree
from tests.support.wine import windows_path, windows_site_packages, wine_python
from woa.cli.main import execute


def test_text_json_and_exit_codes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p").write_bytes(b"--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n")
    tree = write_tree(tmp_path / "tree", {"f": b"a\n"})

    def run(*options, code=0, patch="p", tree="tree"):
        assert execute(["patch", "apply", patch, "--tree", tree, *options]) == code
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in options else out

    assert run("--check") == "p can be applied:\n  f\n"
    assert run("--json") == {"schema": 1, "ok": True, "changed": True, "files": ["f"]}
    assert run() == "p is already applied; nothing to do\n"
    assert run("--reverse") == "p is now reversed:\n  f\n"
    assert run("--reverse", "--json")["changed"] is False
    (tree / "f").write_bytes(b"c\n")
    report = run("--json", code=1)
    assert (report["ok"], report["conflicts"]) == (False, ["f"])
    assert "cannot read" in run("--json", code=2, patch="absent")["error"]["message"]
    assert "not a folder" in run("--json", code=2, tree="p")["error"]["message"]


def test_in_a_folder_of_some_other_repository_with_no_git(tmp_path):
    outer = History(tmp_path / "outer" / ".git", [{}, {"é": b"a\n"}])
    (tmp_path / "p").write_bytes(outer.diff(0, 1))
    tree = write_tree(tmp_path / "outer" / "tree", {})
    woa("patch", "apply", tmp_path / "p", "--tree", ".", cwd=tree, env={"PATH": ""})
    assert read_tree(tree) == {"é": b"a\n"}


ON_WINDOWS = """
import json, pathlib, woa.system.files
from woa.errors import WoaError
from woa.patching.apply import apply_patch

def attempt(patch):
    try:
        return apply_patch(pathlib.Path(patch), pathlib.Path("tree")).changed
    except WoaError as error:
        return error.message

woa.system.files._PAUSES = ()
with open("tree/z-open"):
    results = [attempt("0"), pathlib.Path("tree/read-only").read_text()]
print(json.dumps(results + [attempt(patch) for patch in "00123"]))
"""


@pytest.mark.slow
def test_on_windows(tmp_path):
    deep = "/".join(["long" * 20] * 4)
    old = {"Case": b"case\n", "read-only": b"a\n", "z-open": b"a\r\n", "run.sh": b"run\n"}
    new = {"case": b"case\n", "read-only": b"b\n", "z-open": b"b\r\n", deep: b"c\n", "é": b"d\n"}
    made = new | {"run.sh": executable(b"run\n"), "l": link("case")}
    others = [{"CASE": b"other\n"}, {"aux.c": b""}, {"twin": b"1\n", "TWIN": b"2\n"}]
    history = History(tmp_path / "history", [old, made, *(made | more for more in others)])
    (tmp_path / "0").write_bytes(history.diff(0, 1))
    for number in (1, 2, 3):
        (tmp_path / str(number)).write_bytes(history.diff(1, number + 1))
    tree = write_tree(tmp_path / "tree", old)
    (tree / "read-only").chmod(0o444)
    (tmp_path / "script.py").write_text(ON_WINDOWS)

    path = [ROOT, windows_site_packages()]
    ran = wine_python(windows_path(tmp_path / "script.py"), path=path, cwd=tmp_path)
    held, untouched, first, second, namesake, device, twins = json.loads(ran.out)

    assert "z-open: another program has it open" in held and untouched == "a\n"
    assert (first, second) == (True, False)
    assert "case is in the way" in namesake
    assert "not a name that Windows allows" in device
    assert "other letter case" in twins
    assert read_tree(tree) == new | {"run.sh": b"run\n", "l": b"case"}
    assert not (tree / "read-only").stat().st_mode & 0o222
