"""Reading requirements files, checked against pip's own parser."""

import codecs
import random

import pytest
from packaging.requirements import Requirement
from pip._internal.network.session import PipSession
from pip._internal.req.req_file import parse_requirements

from tests.support.wheelhouse import make_wheel, write_project
from woa.errors import UsageError
from woa.python.model import WheelhouseRequest
from woa.python.resolve.requirement_files import read_lines
from woa.python.resolve.wanted import Wanted
from woa.python.target import PythonTarget

HASH = "sha256:" + "a" * 64
TEXT = f"""\
# café
--index-url https://me:${{TOKEN}}@example.org/simple
-r sub/base.txt
One[a,b] >= 1.0  # why
two==2.0 ; sys_platform == "win32" \\
    --hash={HASH} \\
    --hash sha256:{"b" * 64}
    # via one
linux-only==1; sys_platform=='linux'
three @ https://example.org/three-1.0-py3-none-any.whl#sha256={"c" * 64}
"""
NESTED = {"sub/base.txt": "base\n-c../limits.txt\n", "limits.txt": "one<2"}


def wanted_from(path):
    request = WheelhouseRequest(out=path.parent, requirement_files=[path])
    return Wanted.read(request, PythonTarget(14, "win_arm64"))


def test_lines_are_those_that_pip_reads(tmp_path):
    path = write_project(tmp_path, NESTED | {"r.txt": TEXT}) / "r.txt"
    pips = [
        (Requirement(it.requirement), it.constraint, (it.options or {}).get("hashes", {}))
        for it in parse_requirements(str(path), PipSession())
    ]
    ours = [
        (Requirement(line.text), line.is_constraint, [it[7:] for it in line.options.hash])
        for line in read_lines(path)
        if line.text
    ]
    assert ours == [(text, kind, hashes.get("sha256", [])) for text, kind, hashes in pips]
    assert len(ours) == 6


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        codecs.BOM_UTF8 + TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace("sub/", "sub\\").replace("\n", " \n").rstrip().encode(),
    ],
    ids=["plain", "bom", "powershell", "ansi", "typed-on-windows"],
)
def test_files_as_people_save_them(tmp_path, monkeypatch, data):
    monkeypatch.setenv("TOKEN", "secret")
    wanted = wanted_from(write_project(tmp_path, NESTED | {"r.txt": data}) / "r.txt")
    assert [it.name for it in wanted.requirements] == ["base", "One", "two", "three"]
    assert list(map(str, wanted.constraints)) == ["one<2"]
    assert wanted.pip_settings == [("index-url", "https://me:secret@example.org/simple")]
    assert wanted.hashes.allows("two", [HASH])
    assert not wanted.hashes.allows("three", [HASH])


def test_a_wheel_for_another_platform_is_passed_over_by_its_marker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wheels = [make_wheel(tmp_path, "a", tag=f"py3-none-win_{cpu}") for cpu in ("amd64", "arm64")]
    text = "".join(f"./{it.name}; platform_machine == '{it.stem[-5:].upper()}'\n" for it in wheels)
    wanted = wanted_from(write_project(tmp_path, {"r.txt": text + "-r r.txt"}) / "r.txt")
    assert [it.url for it in wanted.requirements] == [wheels[1].as_uri()]


@pytest.mark.parametrize(
    ("line", "id"),
    [
        ("numpy=1.26", "bad-requirement"),
        ("six --frobnicate", "bad-requirement"),
        ("six; python_version >", "bad-requirement"),
        ("-e git+https://me:hunter2@example.org/a.git#egg=a", "bad-requirement"),
        ("-r https://me:hunter2@example.org/r.txt", "bad-requirement"),
        ("six --hash=md5:00", "bad-hash"),
        ("-e nowhere", "no-such-file"),
        ("caf\udce9", "bad-encoding"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, id):
    (tmp_path / "r.txt").write_bytes(f"\n{line}".encode("utf-8", "surrogateescape"))
    with pytest.raises(UsageError, match=r"r\.txt, line 2") as caught:
        wanted_from(tmp_path / "r.txt")
    assert caught.value.id == id
    assert "hunter2" not in caught.value.message


@pytest.mark.parametrize(
    "line",
    [
        "index-url = http://bob:pw1@host/simple",
        "pkg http://bob:pw1@host/pkg-1.0-py3-none-any.whl",
        "\N{EN DASH}extra-index-url http://bob:pw1@host/simple",
        "pkg https://host/pkg.whl?token=pw1",
        "pkg @ https:/bob:pw1@host/pkg.whl",
        "https//pw1@host/pkg.whl",
        "bob:pw1@host",
        "-i bob:pw1@host/simple",
        "-e pkg http://bob:pw1@host/pkg",
        "-r https:/bob:pw1@host/r.txt",
        "--no-binary bob:pw1@host",
        "pkg; bob:pw1@host",
        "pkg ${API_TOKEN}",
        "password = pw1",
        "pkg --Api-Token pw1",
    ],
)
def test_a_mistyped_line_is_shown_without_its_secret(tmp_path, monkeypatch, line):
    monkeypatch.setenv("API_TOKEN", "pw1-of-the-environment")
    (tmp_path / "r.txt").write_text(line, "utf-8")
    with pytest.raises(UsageError) as caught:
        wanted_from(tmp_path / "r.txt")
    assert "pw1" not in caught.value.message + caught.value.fix
    assert caught.value.id == ("cannot-read" if line.startswith("-r") else "bad-requirement")


def test_any_text_is_read_or_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = [*"\n\\#;'\"[]@ .~\0", "a", "==1", "-r", "-e", "-f", "--hash", "r.txt", "file:", "${X}"]
    words += ["http://[", " ", " ", "extra", "os_name", "~=", "x" * 300, "a.whl"]
    chance = random.Random(15)
    for _ in range(1500):
        (tmp_path / "r.txt").write_text("".join(chance.choices(words, k=chance.randrange(9))))
        try:
            wanted = wanted_from(tmp_path / "r.txt")
        except UsageError as error:
            assert error.fix
        else:
            assert all(Requirement(str(it)) == it for it in wanted.requirements)
