"""What a person sees at a terminal of 80 columns."""

import io
import os
import re
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress

import pytest

from tests.support.cli import woa
from woa.cli import output, terminal
from woa.cli.progress import Console
from woa.cli.terminal import wrapped

LONG_NAME = "no such recipe " * 8


def at_a_terminal(*arguments, **variables):
    keyboard, screen = os.openpty()
    env = {**os.environ, "TERM": "xterm", "COLUMNS": "80", "NO_COLOR": "", **variables}
    argv = [sys.executable, "-m", "woa", *arguments]
    with subprocess.Popen(argv, stdout=screen, stderr=screen, env=env):
        os.close(screen)
        shown = b""
        with suppress(OSError):
            while piece := os.read(keyboard, 4096):
                shown += piece
    os.close(keyboard)
    return shown.decode()


def test_an_error_is_red_and_breaks_between_words():
    shown = at_a_terminal("build", LONG_NAME)
    assert shown.startswith("\x1b[1;31merror:\x1b[0m")
    plain = re.sub(r"\x1b\[[\d;]*m", "", shown)
    assert max(map(len, plain.splitlines())) <= 80
    piped = woa("build", LONG_NAME, code=2).err
    assert plain.split() == piped.split()
    assert LONG_NAME in piped and "\x1b" not in piped


@pytest.mark.parametrize("variables", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_colour_can_be_refused(variables):
    assert "31m" not in at_a_terminal("build", LONG_NAME, **variables)


@pytest.mark.parametrize("lead", ["  fix: ", "       ", "  continue with: ", "  | ", "  12 | "])
def test_commands_and_a_tools_output_stay_on_one_line(lead):
    line = f"{lead}woa build {'--flag value ' * 10}last"
    assert list(wrapped(line, 80)) == [line]


class Screen(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(output, "volume", "normal")
    terminal.console.cache_clear()
    yield Screen()
    terminal.console.cache_clear()


def test_a_note_wipes_the_bar_that_it_is_written_over(screen):
    reporter = Console()
    with redirect_stderr(screen), reporter.task("testing", 2):
        reporter.note("1/2 passed")
    assert "\x1b[2K1/2 passed\n" in screen.getvalue()


def test_a_long_name_stands_above_its_row(screen):
    name = "t" * 75
    with redirect_stdout(screen):
        output.print_table(("TEST", "RESULT", "TIME"), [(name, "failed", 1), ("a", "passed", 2)])
    header, alone, *rows = screen.getvalue().splitlines()
    assert alone == name and [row.split() for row in rows] == [
        ["failed", "1"],
        ["a", "passed", "2"],
    ]
    assert len(header) <= 80 and header.index("RESULT") == rows[0].index("failed")
