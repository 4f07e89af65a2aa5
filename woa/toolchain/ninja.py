"""Reads the count of steps from Ninja's output."""

import re

from woa.system.progress import Task

_STEP = re.compile(r"\[(\d+)/(\d+)\] ")


def follow_ninja(task: Task, line: str) -> None:
    if step := _STEP.match(line):
        task.update(int(step[1]), int(step[2]))
