"""Runs a test command in cmd, on the device, with this Python's folder first on PATH.

The command comes in a variable, where no rule of quoting can change it.
"""

import os
import sys
import time

command = os.environ.pop("WOA_TEST_COMMAND")
path = os.environ.pop("WOA_TEST_PATH").replace("%PATH%", os.environ.get("PATH", ""))
os.environ["PATH"] = f"{os.path.dirname(sys.executable)};{path}"
os.environ["WOA_TEST_DEADLINE"] = str(time.time() + float(os.environ.pop("WOA_TEST_SECONDS")))
# cmd takes off the outer quotes.
os._exit(os.system(f'"{command}"'))
