"""A sub-folder, targets, further sources and a generator, with real CMake and Meson."""

from pathlib import Path

import pytest

from tests.support.builds import built_files
from tests.support.cli import woa, woa_here
from tests.support.pinned import tar_of
from tests.support.recordings import statuses
from tests.support.server import Server
from tests.support.sshd import Sshd
from woa.system.files import write_file

MAIN = "int main(void) { return 0; }\n"
LISTS = """\
cmake_minimum_required(VERSION 3.21)
project(p C)
include(FetchContent)
FetchContent_Declare(tiny_lib URL @URL@)
FetchContent_MakeAvailable(tiny_lib)
add_executable(wanted wanted.c)
target_include_directories(wanted PRIVATE ${tiny_lib_SOURCE_DIR})
add_executable(broken broken.c)
install(TARGETS broken)

add_executable(generator generator.c)
add_custom_command(OUTPUT made.c COMMAND generator ${CMAKE_BINARY_DIR}/made.c DEPENDS generator)
add_executable(made_test made.c)
enable_testing()
add_test(NAME made_test COMMAND made_test)
"""
GENERATOR = """\
#include <stdio.h>
int main(int argc, char **argv) {
    FILE *file = fopen(argv[1], "w");
    return !file || fputs("int main(void) { return 0; }", file) < 0 || fclose(file);
}
"""
RECIPE = """\
[sources.main]
[sources.tiny-lib]
path = "tiny"
[cmake]
folder = 'sub\\project'
targets = ["wanted"]
[install]
bin = ["wanted.exe"]
include = ["{source.tiny-lib}/*.h"]
[test]
profile = "release"
targets = ["made_test"]
"""


@pytest.fixture
def server(tmp_path):
    write_file(tmp_path / "served/tiny.tar", tar_of({"tiny/tiny.h": b"#define ANSWER 2\n"}))
    with Server(tmp_path / "served") as running:
        yield running


@pytest.fixture
def tree(tmp_path, server, shared_home, monkeypatch):
    files = {
        "woa.toml": RECIPE,
        "tiny/tiny.h": "#define ANSWER 7\n",
        "sub/project/CMakeLists.txt": LISTS.replace("@URL@", server.url("tiny.tar")),
        "sub/project/wanted.c": '#include "tiny.h"\nint main(void) { return ANSWER; }\n',
        "sub/project/broken.c": "This does not compile.\n",
        "sub/project/generator.c": GENERATOR,
        "sub/project/meson.build": "project('p', 'c')\nexecutable('wanted', 'main.c')\n"
        "executable('broken', 'broken.c', install: true)\n",
        "sub/project/main.c": MAIN,
    }
    for name, text in files.items():
        write_file(tmp_path / "my projé" / name, text)
    monkeypatch.chdir(tmp_path / "my projé")
    monkeypatch.delenv("WOA_DEVICE", raising=False)
    yield tmp_path / "my projé"
    woa("clean")


def edit(old, new):
    text = Path("woa.toml").read_text()
    assert old in text
    Path("woa.toml").write_text(text.replace(old, new))


@pytest.mark.slow
def test_cmake_builds_the_named_part_and_a_source_stands_in(tree, server, tmp_path):
    woa("build")

    assert built_files("dist") == {
        "bin/wanted.exe",
        "include/tiny.h",
    }
    woa("run", "dist/bin/wanted.exe", code=7)
    assert server.requests == []
    with Sshd(tmp_path) as kit:
        report = woa("test", "--device", kit.device, "--json", env=kit.env).json
    assert statuses(report) == {"made_test": "passed"}

    edit('"wanted"', '"wanted", "wantde"')
    error = woa("build", "--json", code=1).json["error"]
    assert (error["id"], error["fix"]) == ("no-such-target", "Did you mean 'wanted'?")
    edit("project", "projcet")
    assert woa("build", "--json", code=1).error_id == "no-such-file"


@pytest.mark.slow
def test_offline_cmake_downloads_nothing(tree, server):
    edit("[sources.tiny-lib]", "[sources.other]")
    edit("{source.tiny-lib}", "{source.other}")

    refused = woa("build", "--offline", env={"no_proxy": "*"}, code=1)

    assert server.requests == []
    assert "--offline" in refused.err
    woa("build")
    woa("run", "dist/bin/wanted.exe", code=2)


@pytest.mark.slow
@pytest.mark.parametrize("builder", ["cmake", "meson"])
def test_the_build_files_may_be_another_source(builder, tree):
    edit("[sources.tiny-lib]", '[sources.rules]\ncopy = "sub"\n[sources.tiny-lib]')
    edit("'sub\\project'", '"{source.rules}/project"')
    edit("[cmake]", f"[{builder}]")
    edit('targets = ["made_test"]', "")
    for answer in (3, 4):
        for name in ("wanted.c", "main.c"):
            write_file(tree / "sub/project" / name, MAIN.replace("0", str(answer)))
        woa("build")
        woa("run", "dist/bin/wanted.exe", code=answer)


@pytest.mark.slow
def test_meson_builds_the_named_part(tree):
    edit("[cmake]", "[meson]")
    edit('targets = ["made_test"]', "")
    woa("build")
    woa("run", "dist/bin/wanted.exe")

    edit('"wanted"', '"absent"')
    assert woa("build", "--json", code=1).error_id == "no-such-target"


@pytest.mark.parametrize(
    ("recipe", "said"),
    [
        ('[sources.ruy]\n[cmake]\noptions = ["{source.rui}"]', "source.ruy"),
        ('[cmake]\nfolder = "../other"', "not inside the tree"),
        ('[sources.ruy]\n[cmake]\nfolder = "{source.rui}"', "ruy"),
        ('[sources.ruy]\n[cmake]\nfolder = "{source.ruy}/.."', "not inside the tree"),
        ('[sources.ruy]\n[make]\nfolder = "{source.ruy}"', "not inside the tree"),
        ("[meson]\nfolder = 'C:\\other'", "not inside the tree"),
        ('[meson]\n[test]\ntargets = ["a"]', "test.targets"),
        ('[meson]\npreset = "a"', "preset"),
    ],
)
def test_a_mistaken_recipe_is_refused(tmp_path, recipe, said):
    (tmp_path / "woa.toml").write_text(recipe)
    assert said in woa_here("build", tmp_path, code=2).err
