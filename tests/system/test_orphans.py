"""No child outlives a killed woa, and none runs Python between fork and exec."""

import secrets
import subprocess
import sys

import pytest

from tests.support.probes import processes_with, soon
from woa.system.process import Command, run

# Stands for a woa that gets `signal` at `moment`, once its child has started a grandchild.
WOA = """
import os, signal, subprocess, sys
from woa.system import process

moment, name, script = sys.argv[1:]
start = process.start

def die(*_):
    signal.raise_signal(getattr(signal, name))

def start_and_die(command, **options):
    start(command, **options).stdout.readline()
    die()

if moment == "before it knows the child":
    process.start = start_and_die
else:
    process._wait = lambda *_: (os.read(0, 1), die())
process.run(process.Command([sys.executable, "-S", "-c", script]), on_line=print)
"""
CHILD = """
import os, subprocess, time
{first}
subprocess.Popen(["sh", "-c", "sleep 600; : {tag}"], process_group=0)
print("up", flush=True)
time.sleep(600)
"""


@pytest.mark.parametrize(
    ("moment", "name", "first"),
    [
        ("before it knows the child", "SIGKILL", ""),
        ("before it knows the child", "SIGINT", ""),
        ("while it waits", "SIGKILL", "os.closerange(3, 1000)"),
    ],
)
def test_children_die_with_woa(moment, name, first):
    tag = secrets.token_hex()
    argv = [sys.executable, "-uc", WOA, moment, name, CHILD.format(first=first, tag=tag)]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as woa:
        if moment == "while it waits":
            assert woa.stdout.readline() == b"up\n"
        woa.communicate()
    assert woa.returncode < 0
    assert soon(lambda: not processes_with(tag), 30)


def test_a_child_starts_without_preexec_fn(monkeypatch):
    """Python code between fork and exec can wait for ever on a lock that another thread held."""
    seen, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: seen.append(k) or popen(*a, **k))
    run(Command(["true"]))
    assert seen and not any(options.get("preexec_fn") for options in seen)
