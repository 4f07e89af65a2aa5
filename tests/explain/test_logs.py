"""The line of a test's log that a report shows."""

import sys

import pytest

from woa.explain.logs import first_error
from woa.system.process import Command, run


@pytest.mark.parametrize(("code", "line"), [("", "it printed nothing"), ("print('$ 5')", "$ 5")])
def test_the_command_line_is_not_taken_for_what_a_test_printed(tmp_path, code, line):
    run(Command([sys.executable, "-c", code], tmp_path), log=tmp_path / "log")
    assert first_error(tmp_path / "log") == line
