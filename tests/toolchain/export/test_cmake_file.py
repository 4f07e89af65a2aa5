"""What CMake makes of the exported toolchain file."""

import re

import pytest

from tests.support.cache import call
from tests.support.cross import export

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_home")]
_START = "cmake_minimum_required(VERSION 3.20)\nproject(a {})\n"
_ONLY_AARCH64 = 'if(CMAKE_SYSTEM_PROCESSOR MATCHES "^aarch64")  # not ARM64\nendif()\n'
_ONLY_ARM64 = 'if(CMAKE_SYSTEM_PROCESSOR STREQUAL "ARM64")\nendif()\n'


def configure(folder, file, text, *options):
    folder.mkdir(exist_ok=True)
    (folder / "CMakeLists.txt").write_text(text)
    settings = ["-G", "Ninja", f"-DCMAKE_TOOLCHAIN_FILE={file}", *options]
    return call("cmake", "-S", folder, "-B", folder / "build", *settings)


def test_the_processor_has_the_name_that_the_project_knows(tmp_path):
    file = export("cmake", tmp_path / "tools", "--device=none")
    cases = [
        ("", [], "ARM64"),
        (_ONLY_AARCH64, [], "aarch64"),
        (_ONLY_AARCH64 + _ONLY_ARM64, [], "ARM64"),
        (_ONLY_AARCH64, ["-DCMAKE_SYSTEM_PROCESSOR=ARM64"], "ARM64"),
        ("", ["-DCMAKE_SYSTEM_PROCESSOR=aarch64"], "aarch64"),
    ]
    for number, (tests, options, name) in enumerate(cases):
        text = _START.format("NONE") + tests + 'message(STATUS "<${CMAKE_SYSTEM_PROCESSOR}>")'
        for _ in range(2):
            assert f"<{name}>" in configure(tmp_path / str(number), file, text, *options)


def test_no_binary_tool_is_this_machines(tmp_path, shared_home):
    file = export("cmake", tmp_path / "tools", "--device=none")
    configure(tmp_path, file, _START.format("C"))
    cache = (tmp_path / "build/CMakeCache.txt").read_text()
    tools = dict(re.findall(r"(?m)^CMAKE_(\w+):FILEPATH=(.+)", cache))
    others = {name for name, path in tools.items() if not path.startswith(str(shared_home))}
    assert {"NM", "OBJDUMP", "STRIP"} <= tools.keys()
    assert {name for name in others if "NOTFOUND" not in tools[name]} <= {
        "MAKE_PROGRAM",
        "TOOLCHAIN_FILE",
    }
