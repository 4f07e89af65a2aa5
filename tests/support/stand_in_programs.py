"""Lets Linux start the stand-ins that are both PE files and shell scripts."""

import os
import subprocess


class RunsStandInPrograms(subprocess.Popen):
    def __init__(self, argv, *rest, **options):
        if os.path.isfile(argv[0]):
            with open(argv[0], "rb") as file:
                argv = ["/bin/sh", *argv] if file.read(5) == b"MZ=1\n" else argv
        super().__init__(argv, *rest, **options)
