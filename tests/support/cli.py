"""Runs woa as a user does."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from woa.cli.main import execute
from woa.system import files

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        report = json.loads(self.out)
        assert report["schema"] == 1
        return report

    @property
    def error_id(self):
        return self.json["error"]["id"]


def woa(*arguments, code=0, env=None, **options):
    """Run woa, and assert its exit code (unless that is None) and that it did not crash."""
    result = subprocess.run(
        [sys.executable, "-m", "woa", *map(str, arguments)],
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        **options,
    )
    return checked(Outcome(result.returncode, result.stdout, result.stderr), code)


def woa_here(*arguments, code=0):
    """The same in this process, which is quicker."""
    files._tidied.clear()  # As in a new process.
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = execute([str(argument) for argument in arguments])
    return checked(Outcome(status, out.getvalue(), err.getvalue()), code)


def checked(outcome, code):
    """Asserts that woa did not crash, and its exit code unless that is None."""
    printed = outcome.out[-6000:] + outcome.err[-6000:]
    assert "error: internal error" not in outcome.err, printed
    assert code is None or outcome.code == code, printed
    return outcome
