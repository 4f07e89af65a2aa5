"""The shell steps of the CI walk-through's workflow on a new Debian 12, cold and then cached."""

import re
import shlex

import pytest

from tests.support.bare_machine import on_bare_machine
from tests.support.walkthroughs import workflow_values, write_cmake_project

# GitHub's own part: the checkout, $GITHUB_PATH and the cache. The emulator is still running when
# the cache is saved, and has stopped when it is restored.
SCRIPT = """\
set -eu
mv project /project
git init -q && git add . && git -c user.name=me -c user.email=me@example.org commit -qm woa
export REQUIREMENT=git+file:///checkout@$(git rev-parse HEAD) GITHUB_PATH=/tmp/path
export WOA_HOME={home} WOA_EMULATOR_IDLE=60
cd /project
{setup}
export PATH=$(cat $GITHUB_PATH):$PATH
{steps}
tar -P -cf /checkout/cache.tar {cached}
while grep -qsa '[w]ineserver' /proc/[0-9]*/cmdline; do sleep 2; done
rm -r $WOA_HOME dist results.xml
tar -P -xf /checkout/cache.tar && rm /checkout/cache.tar
{offline_steps}
mkdir /checkout/dist && cp -r dist results.xml /checkout/dist
"""


@pytest.mark.long
def test_the_steps_work_on_a_bare_machine_and_need_no_download_once_cached(tmp_path):
    write_cmake_project(tmp_path / "files/checkout/project")
    runs = workflow_values("run")
    steps = [run for run in runs if run.startswith("woa ")]
    script = SCRIPT.format(
        home=shlex.quote(workflow_values("WOA_HOME")[0]),
        setup="\n".join(run for run in runs if run not in steps),
        steps="\n".join(steps),
        cached=shlex.join(workflow_values("path")[0].split()),
        offline_steps="\n".join(f"{step} --offline" for step in steps),
    )

    outcome = on_bare_machine(tmp_path, "sh", "-c", script)

    assert outcome.code == 0, outcome.out[-3000:] + outcome.err[-6000:]
    assert len(re.findall(r"this run +2 +2 +0\s", outcome.out)) == 2
    assert (tmp_path / "results/dist/bin/libgreet.dll").is_file()
    assert (tmp_path / "results/results.xml").is_file()
