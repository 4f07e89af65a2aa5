import re

import pytest

from tests.support.bare_machine import TIME_LIMIT, on_bare_machine
from tests.support.cli import ROOT, woa

COMMAND = "bash scripts/quickstart.sh"


@pytest.mark.slow
@pytest.mark.early
@pytest.mark.timeout(TIME_LIMIT + 60)
@pytest.mark.extended
def test_the_first_command_gives_the_samples_tested_wheel_on_a_bare_machine(tmp_path):
    assert f"\n{COMMAND}" in (ROOT / "README.md").read_text()

    outcome = on_bare_machine(tmp_path, *COMMAND.split())

    said = outcome.out[-3000:] + outcome.err[-6000:]
    assert outcome.code == 0, said
    assert re.search(r"TOTAL +PASSED +FAILED\n *this run +3 +3 +0\s", outcome.out), said
    (wheel,) = (tmp_path / "results").glob("woa_sample-*-win_arm64.whl")
    woa("wheel", "audit", wheel)
