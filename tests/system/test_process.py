import os
import signal
import sys
import threading
import time
from pathlib import Path

import pytest

from woa.errors import CommandError, CommandTimeout, WoaError
from woa.system.process import Command, run
from woa.system.redact import redact


def python(code, **options):
    return Command([sys.executable, "-S", "-c", code], **options)


def is_running(pid):
    for _ in range(100):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z"):
                return False
        except OSError:
            return False
        time.sleep(0.02)
    return True


def test_a_failure_keeps_the_whole_log(tmp_path):
    code = "import os; os.write(1, b'out \\xe9\\n'); os.write(2, b'err'); raise SystemExit(3)"
    lines = []
    with pytest.raises(CommandError) as error:
        run(python(code), log=tmp_path / "log", on_line=lines.append)
    assert error.value.returncode == 3
    assert lines == ["out \ufffd", "err"]
    assert (tmp_path / "log").read_bytes().endswith(b"\nout \xe9\nerr")


def test_capture_and_input_do_not_block_each_other():
    data = os.urandom(1 << 20)
    assert run(Command(["cat"]), stdin=data, capture=True).stdout == data


def test_the_program_is_looked_up_on_the_childs_path(tmp_path):
    with pytest.raises(WoaError, match="sh is not on PATH"):
        run(Command(["sh", "-c", "true"], env={"PATH": str(tmp_path)}))


def test_a_batch_file_is_not_handed_cmds_syntax(tmp_path):
    with pytest.raises(WoaError, match="batch file"):
        run(Command([tmp_path / "tool.CMD", "a&ver"]))


def test_a_server_left_behind_does_not_hold_woa_up():
    pid = int(run(Command(["sh", "-c", "sleep 600 & echo $!"])).output)
    os.kill(pid, signal.SIGKILL)
    assert not is_running(pid)


def test_a_timeout_stops_grandchildren():
    with pytest.raises(CommandTimeout) as error:
        run(Command(["sh", "-c", "sleep 600 & echo $!; wait"]), timeout=0.5)
    assert not is_running(int(error.value.output))


def test_ctrl_c_lets_the_child_tidy_up_and_stops_the_rest(tmp_path):
    pids = []

    def interrupt(line):
        pids.append(int(line))
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    script = "trap 'touch tidied; exit' INT; sleep 600 & sleep 0.2; echo $!; wait"
    with pytest.raises(KeyboardInterrupt):
        run(Command(["sh", "-c", script], tmp_path), on_line=interrupt)
    assert (tmp_path / "tidied").exists() and not is_running(pids[0])


def test_credentials_stay_out_of_a_log(tmp_path):
    run(Command(["echo", "https://me:hunter2@example.org/x"]), log=tmp_path / "log")
    assert (tmp_path / "log").read_text().count("https://***@example.org/x") == 2


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("https://u:p@ss@example.org/a@b", "https://***@example.org/a@b"),
        ("https://example.org/f?x=1&token=abc&y=2", "https://example.org/f?x=1&token=***&y=2"),
        ("--remote_header=Authorization=Bearer abc -s", "--remote_header=Authorization=*** -s"),
        ("ssh://me@kit", "ssh://me@kit"),
        ("@repo//pkg:name me@example.org", "@repo//pkg:name me@example.org"),
    ],
)
def test_redaction(text, shown):
    assert redact(text) == shown


def test_more_time_is_asked_for_until_there_is_none():
    grants = [0.01, 0.01, 0]
    with pytest.raises(CommandTimeout):
        run(Command(["sleep", "600"]), timeout=0.01, more_time=lambda: grants.pop(0))
    assert not grants
