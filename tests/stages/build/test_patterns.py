"""A recipe's [install] table."""

from pathlib import Path

import pytest

from tests.stages.build.test_output import build, contents, prepare
from tests.support.cli import woa_here
from woa.system.files import write_file

SOURCES = ("api/a.h", "api/a.c", "api/sub/b.h", "api/.hidden/c.h", "other/a.h")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "odd [1]").mkdir()
    monkeypatch.chdir(tmp_path / "odd [1]")
    for name in SOURCES:
        write_file(Path("app", name), name)
    write_file(Path("app/api/sub/same.txt"), "same")
    write_file(Path("app/other/same.txt"), "same")
    Path("app/api/loop").symlink_to("..")


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ('"include/x" = ["api/*.h"]', {"include/x/a.h": "api/a.h"}),
        ('"." = ["{tree}/api/a.[c]"]', {"a.c": "api/a.c"}),
        ("'in\\c' = ['api\\**\\*.h']", {"in/c/a.h": "api/a.h", "in/c/sub/b.h": "api/sub/b.h"}),
        ('all = ["other/**"]', {"all/a.h": "other/a.h", "all/same.txt": "same"}),
        ('doc = ["other/*.txt", "api/sub/*.txt"]', {"doc/same.txt": "same"}),
    ],
)
def test_matched_files_go_beside_what_is_installed(table, expected):
    build({"own": "1"}, more=f"[install]\n{table}")
    assert contents() == {"own": "1", **expected}


@pytest.mark.parametrize(
    ("table", "code", "error"),
    [
        ('include = ["api/*.h", "api/*.hpp"]', 1, "install-no-match"),
        ('include = ["api"]', 1, "install-no-match"),
        ('include = ["*/a.h"]', 1, "install-conflict"),
        ('"." = ["api/a.c"]', 1, "install-conflict"),
        ('"a.c" = ["api/a.h"]', 1, "install-conflict"),
        *(
            (f"'{folder}' = ['api/a.h']", 2, "bad-recipe")
            for folder in ("..", "a/../../b", "/abs", "C:x", "..\\b", ".. /b")
        ),
    ],
)
def test_a_bad_table_delivers_nothing(table, code, error):
    assert build({"A.c": "1"}, code=code, more=f"[install]\n{table}")["error"]["id"] == error
    assert not Path("dist").exists()


def test_a_wildcard_does_not_find_the_last_result():
    prepare({}, more='[install]\ninclude = ["**/b.h"]')
    for _ in range(2):
        woa_here("build", "app", "-o", "app/dist")
        assert contents(Path("app/dist")) == {"include/api/sub/b.h": "api/sub/b.h"}
