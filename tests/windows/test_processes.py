import os
import subprocess
import sys
import time

import pytest

from woa.errors import CommandError, CommandTimeout, WoaError
from woa.system.process import Command, run, which
from woa.system.quoting import join

ECHO = [sys.executable, "-S", "-c", "import sys; print(ascii(sys.argv[1:]))"]
ARGUMENTS = ["", "a b", 'say "hi"', "C:\\my dir\\", "*", "^$", "a&b|c", "%PATH%", "Łé", "//a:b"]


def test_arguments_arrive_as_given(awkward):
    assert run(Command([*ECHO, *ARGUMENTS], awkward), capture=True).text == f"{ARGUMENTS!a}\n"


@pytest.mark.parametrize("argument", [a for a in ARGUMENTS if a != "%PATH%"])
def test_cmd_reads_back_what_woa_quotes_for_it(argument):
    line = join([*ECHO, argument], "cmd")
    said = subprocess.run(f'cmd /d /s /c "{line}"', capture_output=True, text=True).stdout
    assert said == f"{[argument]!a}\n"


def test_a_program_is_looked_up_on_the_childs_path_alone(awkward, monkeypatch):
    (awkward / "tool.cmd").write_text("@echo found")
    (awkward / "tool").touch()
    assert which("TOOL", {"Path": f'"{awkward}"'}) == awkward / "tool.cmd"
    monkeypatch.chdir(awkward)
    monkeypatch.setenv("PATH", str(awkward))
    with pytest.raises(WoaError, match="not on PATH"):
        run(Command(["tool"], env={"PATH": os.environ["SYSTEMROOT"]}))


def test_a_code_pages_bytes_reach_the_log_and_the_whole_status_is_kept(awkward):
    code = r"import os; os.write(2, b'caf\xe9\r\n'); os._exit(-1073741819)"
    with pytest.raises(CommandError) as caught:
        run(Command([sys.executable, "-S", "-c", code]), log=awkward / "log")
    assert caught.value.returncode == 0xC0000005
    assert (awkward / "log").read_bytes().endswith(b"caf\xe9\r\n")


def test_a_timeout_ends_the_child(tmp_path):
    code = "import time; held = open('held', 'w'); time.sleep(100)"
    start = time.monotonic()
    with pytest.raises(CommandTimeout):
        run(Command([sys.executable, "-S", "-c", code], tmp_path), timeout=1)
    assert time.monotonic() - start < 60
    # Windows refuses this while the child lives.
    (tmp_path / "held").unlink(missing_ok=True)


def test_a_killed_woa_takes_its_childs_children_along(tmp_path):
    ticking = "import time\nwhile open('ticks', 'a').write('x'): time.sleep(0.01)"
    child = "import subprocess, sys; subprocess.run([sys.executable, '-S', '-c', sys.argv[1]])"
    parent = "import sys; from woa.system.process import *; run(Command(sys.argv[2:], sys.argv[1]))"
    argv = [sys.executable, "-c", parent, tmp_path, sys.executable, "-S", "-c", child, ticking]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as woa:
        while not (tmp_path / "ticks").exists():
            assert woa.poll() is None
            time.sleep(0.05)
        woa.kill()
    sizes = []
    while len(sizes) < 2 or sizes[-1] != sizes[-2]:
        assert len(sizes) < 20
        time.sleep(1)
        sizes.append((tmp_path / "ticks").stat().st_size)
