import pytest

from woa.errors import UsageError
from woa.formats.bazelrc import rc_lines
from woa.system.process import Command, run


@pytest.mark.slow
def test_bazel_reads_back_the_same_text(tmp_path):
    values = ["a b", "#x", 'say "hi"', "it's", "C:\\dir\\", "$HOME", "a\\nb"]
    (tmp_path / "WORKSPACE").touch()
    flags = [f"--action_env=V{index}={value}" for index, value in enumerate(values)]
    (tmp_path / "rc").write_text(rc_lines("info", flags), encoding="utf-8")
    bazel = ["bazel", "--batch", f"--output_user_root={tmp_path / 'out'}", "--bazelrc=rc"]

    # A flag that fell into two words would be a second key for info, and an error.
    said = run(Command([*bazel, "info", "--announce_rc", "release"], tmp_path)).output

    assert f"'info' options: {' '.join(flags)}\n" in said


def test_a_line_break_cannot_add_a_flag():
    with pytest.raises(UsageError, match="line break"):
        rc_lines("build", ["--disk_cache=x\nbuild --run_under=y"])
