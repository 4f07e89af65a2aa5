"""A program that a build has made runs on the device, however it is named, and finds its DLL."""

from pathlib import Path

import pytest

from tests.support.cli import woa, woa_here
from woa.system.files import write_file

SOURCES = {
    "lib/core.c": "__declspec(dllexport) int core(void) { return 42; }\n",
    "gen.c": "#include <stdio.h>\nint core(void);\n"
    'int main(int n, char **v) { fprintf(fopen(v[1], "w"), "%d", core()); }\n',
    "generate.sh": '"${1%.exe}" "$2"\n',
}
CMAKE = """\
cmake_minimum_required(VERSION 3.21)
project(p C)
add_library(core SHARED lib/core.c)
set_target_properties(core PROPERTIES RUNTIME_OUTPUT_DIRECTORY lib)
add_executable(gen gen.c)
target_link_libraries(gen core)
add_custom_target(files ALL COMMAND $<TARGET_FILE:gen> one.txt
  COMMAND sh ${CMAKE_SOURCE_DIR}/generate.sh ./gen two.txt DEPENDS gen)
"""
MESON = """\
project('p', 'c')
subdir('lib')
gen = executable('gen', 'gen.c', link_with: core)
foreach name : ['one.txt', 'two.txt']
  custom_target(output: name, depends: gen, build_by_default: true,
    command: ['sh', files('generate.sh'), gen.full_path(), '@OUTPUT@'])
endforeach
"""
COMMANDS = """\
[toolchain]
[build]
commands = [
  ["{cc}", "-shared", "-o", "lib/core.dll", "lib/core.c"],
  ["{cc}", "-c", "gen.c"],
  ["{ar}", "rc", "libgen.a", "gen.o"],
  ["{ranlib}", "libgen.a"],
  ["{cc}", "-o", "gen", "libgen.a", "lib/core.dll"],
  ["{strip}", "gen.exe"],
  ["{windres}", "--version"],
  ["./gen", "one.txt"],
  ["make", "-s"],
]
"""
PROJECTS = {
    "cmake": {"woa.toml": "[cmake]\n", "CMakeLists.txt": CMAKE},
    "meson": {
        "woa.toml": "[meson]\n",
        "meson.build": MESON,
        "lib/meson.build": "core = shared_library('core', 'core.c')\n",
    },
    # make starts such a command without a shell.
    "build": {"woa.toml": COMMANDS, "Makefile": "TOOL = ./gen\nall:\n\t$(TOOL) two.txt\n"},
}


@pytest.mark.slow
@pytest.mark.parametrize("builder", PROJECTS)
def test_a_generator(builder, tmp_path, shared_home, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WOA_DEVICE", raising=False)
    files = SOURCES | PROJECTS[builder]
    files["woa.toml"] += '[install]\nshare = ["one.txt", "two.txt"]\n'
    for name, text in files.items():
        write_file(tmp_path / name, text)

    woa("build")

    assert [path.read_text() for path in (tmp_path / "dist/share").iterdir()] == ["42", "42"]
    woa_here("clean")


CHAIN = """\
cmake_minimum_required(VERSION 3.21)
project(p C)
include_directories(${CMAKE_BINARY_DIR})
add_executable(first gen.c)
add_custom_command(OUTPUT one.h COMMAND first ${CMAKE_SOURCE_DIR}/one.txt one.h DEPENDS first)
add_executable(second gen.c uses_one.c one.h)
add_custom_command(OUTPUT two.h COMMAND second ${CMAKE_SOURCE_DIR}/two.txt two.h DEPENDS second)
add_executable(app app.c two.h)
target_precompile_headers(app PRIVATE <two.h>)
"""
MESON_CHAIN = """\
project('p', 'c')
first = executable('first', 'gen.c')
here = meson.current_source_dir()
one = custom_target(output: 'one.h', command: [first, here / 'one.txt', '@OUTPUT@'])
second = executable('second', 'gen.c', 'uses_one.c', one)
two = custom_target(output: 'two.h', command: [second, here / 'two.txt', '@OUTPUT@'])
executable('app', 'app.c', two, c_args: ['-include', 'two.h'])
"""
COPY = """\
#include <stdio.h>
int main(int n, char **v) { fprintf(fopen(v[2], "w"), "#define N %c", getc(fopen(v[1], "r"))); }
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("builder", "file", "chain"),
    [("cmake", "CMakeLists.txt", CHAIN), ("meson", "meson.build", MESON_CHAIN)],
    ids=["cmake", "meson"],
)
def test_objects_stay_while_generated_headers_come_out_the_same(
    builder, file, chain, tmp_path, shared_home, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WOA_DEVICE", raising=False)
    files = {
        "woa.toml": f'[{builder}]\n[install]\nbin = ["app.exe"]\n',
        file: chain,
        "gen.c": COPY,
        "uses_one.c": '#include "one.h"\nint one = N;\n',
        "app.c": "int main(void) { return N; }\n",
        "one.txt": "1",
        "two.txt": "2",
    }
    for name, text in files.items():
        write_file(tmp_path / name, text)

    def objects():
        build = Path(woa("build", "--json").json["workspace"], "build")
        return {path: path.stat().st_mtime_ns for path in build.rglob("*.c.obj")}

    before = objects()
    write_file(tmp_path / file, f"{chain}# A comment.\n")
    assert objects() == before
    write_file(tmp_path / "two.txt", "5")  # No rule says that it reads this.
    compiled = {path.name.split(".")[0] for path, _ in objects().items() - before.items()}
    assert compiled == {"app"}
    woa("run", "dist/bin/app.exe", code=5)
    woa_here("clean")
