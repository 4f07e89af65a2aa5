"""Seeded random patches, made by git and diff, must give git's tree or change nothing.

WOA_PATCH_SEEDS=200 runs a longer search.
"""

import os
import random
import re
import subprocess
from collections import Counter
from itertools import pairwise

import pytest

from tests.support.patching import History, executable, git_apply, link, read_tree, write_tree
from woa.errors import WoaError
from woa.patching.apply import apply_patch

NAMES = [
    *("a", "b.c", "d", "d/e", "d/f/g", "d/f", "dev/null", "x/dev/null.h", "a/a", "b/b", "a.orig"),
    *("two words", "a b/c b/d", "café/日本.txt", 'q"uote', "back\\slash", "tab\there", "-dash"),
]
ODD_LINES = [
    *(b"", b" ", b"}", b"-- a/b", b"++ b/b", b"@@ -1 +1 @@", b"diff --git a/a b/a", b"- ", b"$"),
    *(b"\\ No newline at end of file", b"caf\xe9", "café".encode(), b"a\rb", b"\x0c", b"!"),
]
SEEDS = int(os.environ.get("WOA_PATCH_SEEDS", 5))
seeds = pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, SEEDS))]
)


class Maker:
    """Random trees and edits. In `repetitive` text, hunks fit in many places."""

    def __init__(self, seed, repetitive=False, names=NAMES):
        self.random = random.Random(seed)
        self.repetitive = repetitive
        self.names = names

    def chance(self, probability):
        return self.random.random() < probability

    def lines(self, most, end=b"\n"):
        def line():
            if self.repetitive:
                return self.random.choice([b"x", b"x", b"x", b"y"])
            unique = b"line %d" % self.random.getrandbits(30)
            return self.random.choice(ODD_LINES) if self.chance(0.2) else unique

        return [line() + end for _ in range(self.random.randint(0, most))]

    def text(self):
        end = self.random.choice([b"\n", b"\n", b"\r\n"])
        data = b"".join(self.lines(self.random.choice([0, 3, 40, 40]), end))
        return data.removesuffix(end) if self.chance(0.2) else data

    def edited(self, data, edits=3):
        lines = data.splitlines(keepends=True)
        end = b"\r\n" if b"\r\n" in data and self.chance(0.9) else b"\n"
        for _ in range(self.random.randint(1, edits)):
            at = self.random.choice([0, len(lines), *range(len(lines))[:: len(lines) // 4 + 1]])
            lines[at : at + self.random.choice([0, 0, 1, 3])] = self.lines(3, end)
        return b"".join(lines).removesuffix(end if self.chance(0.1) else b"")

    def anything(self):
        if self.chance(0.1):
            return link(self.random.choice(["a", "d", "../out", "no where"]))
        data = b"\0" + self.random.randbytes(400) if self.chance(0.1) else self.text()
        return executable(data) if self.chance(0.15) else data

    def add(self, files, value):
        name = self.random.choice(self.names)
        if not any(f"{name}/".startswith(f"{n}/") or n.startswith(f"{name}/") for n in files):
            files[name] = value

    def next_tree(self, files):
        files = dict(files)
        for name in self.random.sample(sorted(files), min(len(files), 3)):
            value = files[name]
            kind, data = value if isinstance(value, tuple) else ("file", value)
            action = self.random.choice(["edit"] * 4 + ["delete", "move", "copy", "mode", "new"])
            if kind != "link" and (action == "edit" or self.chance(0.4)):
                data = self.edited(data)
                value = files[name] = executable(data) if kind == "executable" else data
            if action in ("delete", "move"):
                del files[name]
            if action in ("move", "copy"):
                self.add(files, value)
            elif action == "mode" and kind != "link":
                files[name] = executable(data) if kind == "file" else data
            elif action == "new":
                files[name] = self.anything()
        if len(files) < 4 or self.chance(0.2):
            self.add(files, self.anything())
        return files

    def trees(self, count):
        trees = [self.next_tree(self.next_tree(self.next_tree({})))]
        while len(trees) < count:
            if (files := self.next_tree(trees[-1])) != trees[-1]:
                trees.append(files)
        return trees

    def drifted(self, files):
        """What someone else has made of the tree since the patch was written."""
        return {
            name: self.edited(value, 1) if isinstance(value, bytes) and self.chance(0.6) else value
            for name, value in files.items()
        }


class Bench:
    def __init__(self, folder):
        self.folder = folder
        self.outcomes = Counter()

    def woa(self, files, patch, reverse=False):
        """The tree that woa leaves and whether it changed it; or the error, if it refused."""
        tree, path = write_tree(self.folder / "woa", files), self.folder / "the.patch"
        path.write_bytes(patch)
        try:
            applied = apply_patch(path, tree, reverse=reverse)
        except WoaError as error:
            assert read_tree(tree) == files
            return error
        result = read_tree(tree)
        assert applied.changed == (result != files)
        return result

    def git(self, files, patch, reverse=False):
        return git_apply(self.folder / "git", files, patch, *["-R"] * reverse)

    def there_and_back(self, old, new, patch):
        for start, end, reverse in ((old, new, False), (new, old, True)):
            assert self.woa(start, patch, reverse) == end
            assert self.woa(end, patch, reverse) == end

    def compare(self, files, patch, reverse=False):
        ours, theirs = self.woa(files, patch, reverse), self.git(files, patch, reverse)
        if isinstance(ours, WoaError):
            outcome = "both refuse" if theirs is None else "woa alone refuses"
        elif ours == files != theirs:
            # "Already applied" is true only if git makes this very tree out of another.
            earlier = self.git(files, patch, not reverse)
            assert self.git(earlier, patch, reverse) == files
            outcome = "already applied"
        else:
            assert ours == theirs
            again = self.woa(ours, patch, reverse)
            assert isinstance(again, WoaError) or again == ours
            outcome = "same tree"
        self.outcomes[outcome] += 1
        return ours


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@seeds
def test_every_kind_of_change_applies_once_and_reverses_once(bench, seed):
    maker = Maker(seed)
    trees = maker.trees(16)
    history = History(bench.folder / "history", trees)
    for index, (old, new) in enumerate(pairwise(trees)):
        options = maker.random.choice([["-M"], ["-C", "-C"], ["--no-renames"], ["-U1"], ["-B"]])
        patch = history.diff(index, index + 1, *options)
        assert bench.git(old, patch) in (new, None)
        bench.there_and_back(old, new, patch)


@seeds
@pytest.mark.parametrize("repetitive", [False, True])
def test_on_a_tree_that_has_drifted(bench, seed, repetitive):
    maker = Maker(seed, repetitive)
    texts = [b"".join(maker.lines(30))]
    while len(texts) < 13:
        if (text := maker.edited(texts[-1])) != texts[-1]:
            texts.append(text)
    trees = [{"f": text} for text in texts]
    history = History(bench.folder / "history", trees)
    for index in range(len(trees) - 1):
        patch = history.diff(index, index + 1, maker.random.choice(["-U1", "-U2", "-U3", "-U3"]))
        if maker.chance(0.5):
            patch = re.sub(rb"(?m)^index .*\n", b"", patch)
        for reverse in (False, True):
            bench.compare(maker.drifted(trees[index + reverse]), patch, reverse)
        bench.compare(maker.drifted(trees[index + 1]), patch)
    # Refusing everything would pass all of the above.
    assert bench.outcomes["same tree"] >= 4, bench.outcomes
    assert bench.outcomes["woa alone refuses"] <= (12 if repetitive else 2), bench.outcomes


@seeds
def test_mails_of_several_commits(bench, seed):
    trees = Maker(seed).trees(12)
    history = History(bench.folder / "history", trees)
    for index in range(len(trees) - 2):
        old, new, patch = trees[index], trees[index + 2], history.mails(index, index + 2)
        ours = bench.woa(old, patch)
        if isinstance(ours, WoaError):
            assert "git apply gets wrong" in ours.message
        else:
            assert bench.git(old, patch) in (new, None)
            bench.there_and_back(old, new, patch)


@seeds
def test_plain_diffs(bench, seed):
    maker = Maker(seed, names=[name for name in NAMES if name not in ("a", "d", "d/f")])
    for _ in range(6):
        old = {name: maker.text() for name in maker.random.sample(maker.names, 3)}
        new = {name: maker.edited(data) for name, data in list(old.items())[1:]}
        maker.add(new, b"new\n" + maker.text())
        write_tree(bench.folder / "old", old)
        write_tree(bench.folder / "new", new)
        env = os.environ | {"TZ": maker.random.choice(["UTC", "EST5", "IST-5:30"])}
        command = ["diff", "-ruN", "old", "new"]
        patch = subprocess.run(command, cwd=bench.folder, env=env, capture_output=True).stdout
        assert bench.compare(old, patch) == bench.git(old, patch)
        bench.compare(maker.drifted(old), patch)


@seeds
def test_damaged_patches(bench, seed):
    maker = Maker(seed)
    trees = maker.trees(5)
    history = History(bench.folder / "history", trees)
    for index, old in enumerate(trees[:-1]):
        patch = history.diff(index, index + 1)
        for _ in range(10 if bench.git(old, patch) is not None else 0):
            lines = patch.splitlines(keepends=True)
            at = maker.random.randrange(len(lines))
            line, cut = lines[at], maker.random.randrange(len(lines[at]))
            byte = bytes([maker.random.choice(b'019 +-@/\\"\n\t\0x')])
            damage = [b"", line * 2, line[:cut] + byte + line[cut + 1 :], line[:cut] + b"\n"]
            lines[at] = maker.random.choice(damage)
            damaged = patch[: maker.random.randrange(len(patch))]
            damaged = damaged if maker.chance(0.2) else b"".join(lines)
            ours = bench.woa(old, damaged)
            if not isinstance(ours, WoaError) and ours != trees[index + 1]:
                assert ours == bench.git(old, damaged), damaged
