import random

import pytest

from woa.errors import UsageError, WoaError
from woa.wheels.requirements import edit_requirements

WINDOWS = {"sys_platform": "win32", "extra": ""}


def edited(lines, drop=(), require=()):
    return edit_requirements(lines, drop, require, WINDOWS)[0]


def test_drops_every_spelling_and_nothing_else():
    spellings = ["a-b", "A_B (>=1)", "a.b[x]>=1; extra == 'y'", "a--b @ file:///b", "a_b >= one"]
    others = ["a-b-c", "ab", "c[a-b]", "d; extra == 'a-b'"]
    assert edited(spellings + others, drop=["A.b"]) == others


@pytest.mark.parametrize(
    ("before", "spec", "after"),
    [
        (["b"], "a<2", ["b", "a<2"]),
        (["A (>=1.20)", "b"], "a<2", ["A<2,>=1.20", "b"]),
        (["a (<2,>=1)"], "a<2", ["a (<2,>=1)"]),
        (["a[x]>1"], "a[y]<1.0.1", ["a[x,y]<1.0.1,>1"]),
        (["a>1.0a1"], "a<1.0a3", ["a<1.0a3,>1.0a1"]),
        (["a; sys_platform=='win32'"], "a<2", ['a<2; sys_platform == "win32"']),
        (["a; sys_platform=='linux'"], "a", ["a; sys_platform=='linux'", "a"]),
        (["a; extra=='x'"], "a<2", ['a<2; extra == "x"', "a<2"]),
        (["a", "a; extra=='x'"], "a<2; extra=='x'", ["a", 'a<2; extra == "x"']),
        (["a"], "a<2; os_name=='nt'", ["a", 'a<2; os_name == "nt"']),
        (["a @ file:///a.whl"], "a<2", ["a<2"]),
    ],
)
def test_require(before, spec, after):
    assert edited(before, require=[spec]) == after


@pytest.mark.parametrize("old", ["a>=2", "a==2.*", "a~=3.1"])
def test_a_contradiction_is_refused_unless_the_old_line_is_dropped(old):
    with pytest.raises(WoaError, match="no version meets"):
        edited([old], require=["a<2"])
    assert edited([old, "b"], drop=["a"], require=["a<2"]) == ["a<2", "b"]


def test_a_name_that_matches_nothing_lists_the_near_ones():
    lines = ["tensorflow-io-gcs-filesystem", "grpcio", "six"]
    same, warnings = edit_requirements(lines, ["grcpio", "io_gcs", "unheard"], [], WINDOWS)
    assert same == lines
    assert [warning.partition("near names: ")[2] for warning in warnings] == [
        lines[1],
        lines[0],
        "",
    ]


@pytest.mark.parametrize(
    "edit", [{"drop": ["a<2"]}, {"drop": [""]}, {"require": ["<2"]}, {"require": ["a @ b\nName:c"]}]
)
def test_bad_arguments(edit):
    with pytest.raises(UsageError):
        edited(["a"], **edit)


def test_a_second_run_changes_nothing():
    chance = random.Random(8)

    def specs():
        parts = (["a", "B", "b", "c[x]"], ["", ">1", "<9", "!=3"], ["", "", "; extra=='x'"])
        return ["".join(map(chance.choice, parts)) for _ in range(chance.randrange(5))]

    for _ in range(200):
        edits = chance.sample("abcd", chance.randrange(3)), specs()
        once = edited(specs(), *edits)
        assert edited(once, *edits) == once
