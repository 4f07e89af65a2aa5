"""Runs a release's command line on a made-up host: HOST_AS_JSON HOME ARGUMENTS..."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

hosts = import_module("woa.system.host")
assert Path(hosts.__file__).is_relative_to(os.environ["PYTHONPATH"])
fields, home, *arguments = sys.argv[1:]
os.environ["WOA_HOME"] = home
host = replace(hosts.this_host(), **json.loads(fields))
hosts.this_host = lambda: host

sys.path.append(str(Path(__file__).parents[2]))
subprocess.Popen = import_module("tests.support.stand_in_programs").RunsStandInPrograms
sys.exit(import_module("woa.cli.main").execute(arguments))
