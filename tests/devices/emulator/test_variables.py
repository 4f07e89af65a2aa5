from pathlib import Path

from woa.devices import under_bazel
from woa.devices.device import Launch
from woa.devices.emulator import variables


def test_only_whole_names_count_as_the_hosts():
    own = dict.fromkeys(["HOMEPATH", "USERS", "MY_HOME", "LANGUAGES", "TERMS", "_X", "TZ"], "x")
    hosts = dict.fromkeys(["HOME", "USER", "LANG", "LC_TIME", "_", "BASH_FUNC_f%%"], "x")
    assert variables.portable(own | hosts) == own


def test_a_bazel_test_keeps_bazels_variables_and_not_those_of_its_shell(tmp_path):
    bazels = {"USER": "me", "TZ": "UTC", "LANG": "de_DE", "TEST_SIZE": "small"}
    shells = dict.fromkeys(["PWD", "SHLVL", "_", "BASH_FUNC_rlocation%%", "LD_LIBRARY_PATH"], "x")
    folders = dict.fromkeys(["TEST_SRCDIR", "TEST_TMPDIR"], str(tmp_path))

    env = under_bazel.as_test(Launch(Path("/a.exe")), bazels | shells | folders).env

    assert bazels.items() <= env.items() and env["HOME"] == tmp_path
    assert not shells.keys() & env.keys()
