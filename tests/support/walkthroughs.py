"""Reads a page of docs/walkthroughs, and does what it tells its reader to do.

A code block straight after a line such as "`app/main.c`:" is that file. In a `console` block,
"$ " starts a command, and the lines below it are its output. "..." stands for any text.
"""

import re
import textwrap
from dataclasses import dataclass

from tests.support.cli import ROOT
from tests.support.cross import attempt

PAGES = ROOT / "docs/walkthroughs"
_BLOCK = re.compile(r"^(?:`(\S+)`:\n\n)?```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    file: str
    language: str
    text: str

    def write(self, folder):
        (folder / self.file).parent.mkdir(parents=True, exist_ok=True)
        (folder / self.file).write_text(self.text)

    def commands(self):
        """Each command, with the output that is shown for it."""
        return [part.split("\n", 1) for part in re.split(r"(?m)^\$ ", self.text)[1:]]


def blocks(page):
    return [Block(*found) for found in _BLOCK.findall((PAGES / page).read_text())]


def follow(page, folder, adapt=str):
    """Write the page's files and run its commands, in order. Returns how many commands ran."""
    count = 0
    for block in blocks(page):
        if block.file:
            block.write(folder)
        elif block.language == "console":
            for command, shown in block.commands():
                outcome = attempt("sh", "-c", adapt(command), cwd=folder)
                output = outcome.out.replace(str(folder), "/home/me")
                said = f"$ {command}\n{output[-6000:]}"
                assert missing_line(shown, output) is None, said
                assert bool(outcome.code) == bool(re.search(r"(?m)^(error\b|\w+Error:)", shown)), (
                    said
                )
                count += 1
    return count


def missing_line(shown, output):
    """The first of the shown lines that the output lacks in that order, or None."""
    remaining = iter(_lines(output))
    for line in _lines(shown):
        pattern = ".*".join(map(re.escape, line.split("...")))
        if line != "..." and not any(re.fullmatch(pattern, it) for it in remaining):
            return line
    return None


def _lines(text):
    """The lines that have text, with all times and all runs of spaces made alike."""
    text = re.sub(r"\b\d+\.\d+ ?s\b( \(\d+:\d\d:\d\d\))?", "TIME", text)
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def workflow():
    (block,) = [it for it in blocks("ci.md") if it.language == "yaml"]
    return block


def workflow_values(key):
    """Each value of that key in the workflow, whether it is one line or a block."""
    pattern = rf"(?m)^( +)(?:- )?{key}: (?:\|\n((?:\1 +.*\n)+)|(.*))"
    found = re.findall(pattern, workflow().text)
    return [textwrap.dedent(block).strip() or line for _, block, line in found]


def write_cmake_project(folder):
    """The files of the CMake walk-through, as they are at its end."""
    for block in blocks("cmake.md"):
        if block.file:
            block.write(folder)
    (folder / "greet/woa.toml").write_text("[cmake]\n")
