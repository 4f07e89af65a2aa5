"""Runs woa, and sends it a signal just before its Nth change to the disk: SIGNAL N ARGUMENTS..."""

import os
import signal
import sys

from woa.cli.main import main

CHANGES = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.symlink", "subprocess.Popen"}
number, left = getattr(signal, sys.argv.pop(1)), int(sys.argv.pop(1))


def count(event, arguments):
    global left
    if event in CHANGES or (event == "open" and arguments[2] & os.O_WRONLY):
        left -= 1
        if left == 0:
            os.kill(os.getpid(), number)


sys.addaudithook(count)
main()
