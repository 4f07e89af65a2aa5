"""Random lives of a project, for each builder and command. Whatever has changed, and however, the
result is that of a build from nothing."""

import os
import random
import threading

import pytest

from tests.support.arm64_python import path_with_linux_python
from tests.support.cli import woa
from tests.support.lives import SUBJECTS, marks_in
from tests.support.small_project import killed_woa

LONG_AGO = 1_600_000_000


class Life:
    def __init__(self, kind, folder, seed):
        self.kind, self.folder = SUBJECTS[kind], folder
        self.chance = random.Random(f"{kind} {seed}")
        self.subject = self.kind(folder / "life")
        self.count = 0

    def change(self, name):
        subject, self.count = self.subject, self.count + 1
        goes = name in subject.optional and subject.marks[name]
        subject.marks[name] = None if goes else f"MARK_{name}{self.count}"
        way = self.chance.choice([self.plainly, self.plainly, self.from_a_backup, self.in_a_run])
        print(name, way.__name__)
        way()

    def plainly(self):
        self.subject.write()

    def from_a_backup(self):
        self.subject.write(LONG_AGO)

    def in_a_run(self):
        """That run may fail, or be killed."""
        subject = self.subject
        edit = threading.Timer(self.chance.uniform(0, 2), subject.write)
        edit.start()
        if self.chance.random() < 0.5:
            woa(
                *subject.command(),
                cwd=subject.folder / "project",
                env=subject.variables(),
                code=None,
            )
        else:
            with pytest.MonkeyPatch.context() as patch:
                patch.chdir(subject.folder / "project")
                for name, value in subject.variables().items():
                    patch.setenv(name, str(value))
                killed_woa(self.chance.randrange(20, 120), *subject.command())
        edit.join()

    def check_the_marks(self):
        """The result shows each input as it is now, and none as it was."""
        result, marks = self.subject.build(), dict(self.subject.marks)
        shown = marks_in(repr(result).encode())
        if marks.get("shadow"):
            del marks["header"]
        current = {marks.get(name) for name in self.kind.inputs} - {None}
        assert {mark.removesuffix("v") for mark in shown} == current
        return result

    def check_against_a_twin(self):
        twin = self.kind(self.folder / f"twin-{self.count}", self.subject.marks)
        assert self.check_the_marks() == twin.build(CCACHE_DISABLE=1)
        twin.forget()


def live(kind, folder, seed, rounds):
    """Each input changes once in each round. After the first, changes also come several at once."""
    life = Life(kind, folder, seed)
    life.check_the_marks()
    for round in range(rounds):
        for name in life.chance.sample(life.kind.inputs, len(life.kind.inputs)):
            life.change(name)
            if round == 0 or life.chance.random() < 0.5:
                life.check_the_marks()
        life.check_against_a_twin()
    life.subject.forget()


@pytest.fixture(autouse=True)
def tools(shared_home, monkeypatch):
    monkeypatch.setenv("PATH", path_with_linux_python())
    woa("cc", "-print-prog-name=c++")


@pytest.mark.slow
@pytest.mark.extended
@pytest.mark.parametrize("kind", SUBJECTS)
def test_a_life(kind, tmp_path):
    live(kind, tmp_path, 0, rounds=1)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(1, 1 + int(os.environ.get("WOA_TEST_LIVES", "4"))))
@pytest.mark.parametrize("kind", SUBJECTS)
def test_many_lives(kind, seed, tmp_path, monkeypatch):
    if seed % 2:
        monkeypatch.setenv("CCACHE_DISABLE", "1")
    live(kind, tmp_path, seed, rounds=2)
