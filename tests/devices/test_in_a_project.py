"""`woa test` of a project whose tests crash, or start their program from a script."""

import pytest

from tests.support.cli import woa

pytestmark = pytest.mark.slow

FILES = {
    "woa.toml": '[cmake]\noptions = ["-DCMAKE_BUILD_TYPE=Debug"]\n',
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        project(copy C)
        enable_testing()
        add_executable(copy copy.c)
        add_test(NAME crashes COMMAND copy)
        add_test(NAME scripted COMMAND ${CMAKE_COMMAND} -DCOPY=$<TARGET_FILE:copy>
                 -P ${CMAKE_SOURCE_DIR}/check.cmake)
    """,
    "check.cmake": """
        execute_process(COMMAND ${COPY} ${CMAKE_CURRENT_LIST_FILE} out COMMAND_ERROR_IS_FATAL ANY)
        execute_process(COMMAND ${CMAKE_COMMAND} -E compare_files ${CMAKE_CURRENT_LIST_FILE} out
                        COMMAND_ERROR_IS_FATAL ANY)
    """,
    "copy.c": """#include <windows.h>
        static int first_letter(char *text) { return *text; }
        int main(int count, char **words) {
            return !first_letter(words[1]) || !CopyFileA(words[1], words[2], FALSE);
        }
    """,
}


def test_over_ssh_a_script_passes_and_a_crash_shows_its_backtrace(kit, tmp_path, request):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    request.addfinalizer(lambda: woa("clean", tmp_path))

    result = woa("test", tmp_path, code=1)

    assert ["scripted", "passed"] in [line.split()[:2] for line in result.out.splitlines()]
    assert f"\n    #0 copy.exe!first_letter at {tmp_path}/copy.c:2\n" in result.out
    assert f"\n    #1 copy.exe!main at {tmp_path}/copy.c:4\n" in result.out
