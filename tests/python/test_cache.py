import subprocess
import sys

from woa.python.env.cache import python_scratch
from woa.system.host import this_host

_DIES = """
import os
from woa.python.env.cache import python_scratch
from woa.system.host import this_host
with python_scratch(this_host().home) as folder:
    (folder / "big").touch()
    os._exit(0)
"""


def test_a_killed_woas_python_scratch_goes_and_a_living_ones_stays(home):
    with python_scratch(this_host().home) as living:
        subprocess.run([sys.executable, "-c", _DIES], check=True)
        assert living.is_dir() and len(list(home.rglob("big"))) == 1
    with python_scratch(this_host().home):
        assert not list(home.rglob("big"))
    assert not list(living.parent.iterdir())
