"""Reads Bazel's action count from its console output."""

import re

from woa.system.progress import Task

# The thousands separator follows the JVM's locale.
_COUNT = re.compile(r"(?:\([\d:]+\) )?\[(\d[\d,.'\s]*?) / (\d[\d,.'\s]*)\] ?(.*)")
_PHASE = re.compile(r"(Loading|Analyzing|Extracting Bazel|Starting local Bazel server)\b")
_LONGEST_DETAIL = 60


def follow(task: Task, line: str) -> None:
    if count := _COUNT.match(line):
        done, total = (int(re.sub(r"\D", "", number)) for number in count.group(1, 2))
        task.update(done, total, count[3][:_LONGEST_DETAIL])
    elif _PHASE.match(line):
        task.update(detail=line[:_LONGEST_DETAIL])
