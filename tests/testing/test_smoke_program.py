"""`woa test --smoke` for a library, with real CMake and the emulator."""

import pytest

from tests.support.cli import woa, woa_here

FILES = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(p C)\n"
    "add_library(twice SHARED twice.c)\ninstall(TARGETS twice)\n"
    "install(FILES twice.h TYPE INCLUDE)\n",
    "twice.h": "int twice(int);\n",
    "twice.c": "int twice(int n) { return 2 * n; }\n",
    "smoke.c": """\
#include <stdio.h>
#include <twice.h>
#include <windows.h>
int main(int argc, char **argv) {
    int number = 0;
    fscanf(fopen(argv[1], "r"), "%d", &number);
    if (number == 0) Sleep(INFINITE);
    if (number == 1) *(volatile int *)0 = 1;
    printf("%s: %d\\n", argv[2], twice(number));
    return twice(number) != 42;
}
""",
}
RECIPE = '[cmake]\n[test]\nsmoke = "smoke.c"\nsmoke-arguments = ["{tree}/a number.txt", "got"]\n'


@pytest.mark.slow
def test_the_program_uses_the_installed_library_and_its_ending_is_the_verdict(
    tmp_path, shared_home
):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)

    def smoke(number, code, more=""):
        (tmp_path / "woa.toml").write_text(RECIPE + more)
        (tmp_path / "a number.txt").write_text(str(number))
        outcome = woa("test", "--smoke", "--device", "emulator", "--json", cwd=tmp_path, code=code)
        return outcome.json["tests"][0]

    assert smoke(21, 0)["status"] == "passed"
    assert smoke(20, 1)["status"] == "failed"
    assert "smoke.exe crashed" in smoke(1, 1)["first_error"]
    assert smoke(0, 1, "timeout = 1\n")["status"] == "timed-out"
    woa("clean", tmp_path)


def test_a_project_that_installs_nothing_has_no_such_test(tmp_path):
    (tmp_path / "smoke.c").touch()
    (tmp_path / "woa.toml").write_text(
        '[build]\ncommands = [["make"]]\n[test]\nsmoke = "smoke.c"\n'
    )
    refused = woa_here("test", tmp_path, "--smoke", "--device", "ssh://kit", "--json", code=2)
    assert refused.error_id == "bad-recipe"
