"""Ninja's files, as the real Ninja writes them."""

import random

import pytest

from tests.support.cache import call
from woa.formats.ninja import description_files, read_deps

NAMES = ["a.h", "with space.h", "é.h", "sub/b.h", "four.h", "seven77.h"]


def escaped(names, escape):
    return " ".join(name.replace(" ", escape + " ") for name in names)


@pytest.fixture
def built(tmp_path):
    """The files that each object has read, in a folder that Ninja has built."""
    chance = random.Random(23)
    reads = {f"{'o' * n}.o": chance.sample(NAMES, n) for n in range(1, 6)}
    lines = ["rule cc", " command = cp $out.in $out.d; touch $out", " depfile = $out.d"]
    lines += [" deps = gcc", *(f"build {name}: cc" for name in reads)]
    (tmp_path / "build.ninja").write_text("\n".join(lines) + "\n")
    for name, headers in reads.items():
        (tmp_path / f"{name}.in").write_text(f"{name}: " + escaped(headers, "\\") + "\n")
    call("ninja", cwd=tmp_path)
    return reads


def by_name(file):
    paths, inputs = read_deps(file)
    return {paths[it]: [paths[index] for index in inputs[it]] for it in inputs}


@pytest.mark.slow
def test_what_was_read_and_as_much_of_it_as_a_cut_log_holds(built, tmp_path):
    log = tmp_path / ".ninja_deps"
    assert by_name(log) == built
    whole = log.read_bytes()
    for size in range(len(whole)):
        log.write_bytes(whole[:size])
        part = by_name(log)
        assert len(part) < len(built) and all(part[name] == built[name] for name in part)


@pytest.mark.slow
def test_a_damaged_log_names_no_path_that_it_lacks(built, tmp_path):
    log, chance = tmp_path / ".ninja_deps", random.Random(23)
    whole = log.read_bytes()
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] = chance.randrange(256)
        log.write_bytes(damaged)
        paths, inputs = read_deps(log)
        assert all(index < len(paths) for it in inputs for index in (it, *inputs[it]))


def test_the_files_that_describe_a_build(tmp_path):
    line = f"build build.ninja: RERUN_CMAKE | {escaped(NAMES, '$')} C$:/x.cmake\n"
    (tmp_path / "build.ninja").write_text("build a: cc b\n" + line, "utf-8")
    assert description_files(tmp_path) == [tmp_path / name for name in [*NAMES, "C:/x.cmake"]]
