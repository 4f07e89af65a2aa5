"""Random lives of a small project. Its wheel is always that of a build from nothing, and no file
that the user wrote is ever lost."""

import os
import random
from pathlib import Path

import pytest

from tests.support.small_project import (
    KINDS,
    PACK,
    SmallProject,
    killed_woa,
    line_patch,
    write_files,
)

CONFIGURE = 'printf "%s SCRIPT" "$(cat OPTION)" > pkg/configured.txt\n'
# Like a real build system, it leaves an output alone that would not change.
BUILD = 'mkdir -p "$0"; [ "$(cat "$0/flags.txt")" = "x$*" ] || echo "x$*" > "$0/flags.txt"'
FILES = {
    "configure.sh": CONFIGURE,
    "OPTION": "0",
    "VERSION": "1\n",
    "pack.py": PACK,
    "pkg/patched.py": "plain\n1\n2\n3\n4\nend\n",
    "pkg/maybe.py": "no\n",
    "pkg/edited.py": "upstream\n",
    "pkg/settings.py": "first",
    "pkg/shape": "file\n",
}
SETTINGS = {
    "configure.command": ["sh", "configure.sh"],
    "configure.outputs": ["pkg/configured.txt"],
    "build.commands": [["sh", "-c", BUILD, "{work}/build"]],
    "package.command": ["{interpreter}", "-S", "pack.py", "{wheels}", "{work}/build/flags.txt"],
    "package.inputs": ["pkg", "VERS*", "{work}/build/*.txt"],
    "edits.line.file": "pkg/settings.py",
}


def first_line_patch(old, new):
    return line_patch("pkg/patched.py", old, new).replace("-1 +1", "-1,2 +1,2") + " 1\n"


class Life:
    """Each `do_` method is something that may happen. The attributes are the model."""

    def __init__(self, folder, kind, chance, monkeypatch):
        self.folder, self.chance, self.monkeypatch = folder, chance, monkeypatch
        self.upstream, self.edits, self.flags = dict(FILES), {}, []
        self.left_behind = {}
        # About as many changes to the disk as a build makes.
        self.steps = {"path": 110, "url": 280}.get(kind, 160)
        self.home = folder / "home"
        monkeypatch.setenv("WOA_HOME", str(self.home))
        self.project = SmallProject(folder / "project", kind, FILES, SETTINGS)

    def word(self):
        return f"{self.chance.randrange(1000):03}"

    def do_publish(self):
        word = self.word()
        shapes = [
            {"pkg/shape": None, "pkg/shape/inner.py": word},
            {"pkg/shape/inner.py": None, "pkg/shape": self.chance.choice(["#!", ""]) + word},
        ]
        change = self.chance.choice(
            [
                {"pack.py": PACK.replace("STAMP", word)},
                {"configure.sh": CONFIGURE.replace("SCRIPT", word)},
                {"OPTION": word},
                {"VERSION": f"{int(word)}\n"},
                {"pkg/maybe.py": self.chance.choice(["no\n", "fits\n"])},
                {"pkg/extra.py": self.chance.choice([word, None])},
                shapes["pkg/shape/inner.py" in self.upstream],
                {"pkg/patched.py": FILES["pkg/patched.py"].replace("end", word)},
            ]
        )
        in_place = self.project.kind == "path" and "pkg/maybe.py" in change
        if in_place and "fitted" in (self.project.tree / "pkg/maybe.py").read_text():
            return  # That edits a patch's lines, after which woa refuses to take the patch out.
        self.upstream = {n: text for n, text in (self.upstream | change).items() if text}
        self.project.publish(change)

    def do_edit(self):
        name = self.chance.choice(["pkg/edited.py", "pkg/new.py", "bazel-fix.patch", "my.user"])
        if self.project.tree.exists():
            self.edits[name] = f"mine {self.word()}\n"
            write_files(self.project.tree, {name: self.edits[name]})

    def do_undo_the_patch_by_hand(self):
        if (file := self.project.tree / "pkg/patched.py").exists():
            file.write_text("plain\n" + file.read_text().partition("\n")[2])

    def do_change_the_patches(self):
        word = self.chance.choice("xy")
        stack = [
            ("1.patch", first_line_patch("plain", word)),
            ("2.patch", first_line_patch(word, "z")),
        ]
        patches = dict(stack[: self.chance.randrange(3)])
        if self.chance.random() < 0.5:
            patches["maybe.patch"] = line_patch("pkg/maybe.py", "fits", "fitted")
        self.project.set(patches=patches)

    def do_change_the_recipes_edit(self):
        self.project.set({"edits.line.add": self.chance.choice(["", self.word(), self.word()])})

    def do_change_the_flags(self):
        self.flags = self.chance.choice([[], ["--", self.word()]])

    def do_kill_a_build(self):
        self.do_publish()  # So that there is work to cut short.
        signal = self.chance.choice(["SIGKILL", "SIGKILL", "SIGINT"])
        arguments = self.project.build_arguments(*self.flags)
        outcome = killed_woa(self.chance.randrange(1, self.steps), *arguments, signal=signal)
        assert outcome.code in (0, 130, -9) and "Traceback" not in outcome.err, outcome.err

    def do_kill_a_clean(self):
        killed_woa(self.chance.randrange(1, self.steps // 2), "clean", self.project.folder)

    def do_clean(self):
        kept = self.project.clean()["kept"]
        owned = self.project.kind != "path"
        if self.edits and owned:
            assert kept == [str(self.project.tree)]

    def do_move_the_home(self):
        self.home.mkdir(exist_ok=True)
        self.home = self.home.rename(self.folder / f"home-{self.chance.random()}")
        self.monkeypatch.setenv("WOA_HOME", str(self.home))

    def do_rename_the_project(self):
        if self.project.kind != "path":
            # It gets another workspace, and the edits stay in the old one.
            tree = self.project.tree.relative_to(self.home)
            self.left_behind |= {tree / name: text for name, text in self.edits.items()}
            self.edits = {}
        self.project.rename(self.folder / f"project-{self.chance.random()}")

    def check_the_users_files(self):
        tree = self.project.tree
        files = {tree / name: text for name, text in self.edits.items()}
        files |= {self.home / name: text for name, text in self.left_behind.items()}
        assert {path: path.read_text() for path in files} == files

    def check_the_wheel(self):
        built = self.project.build(*self.flags)
        fresh = self.folder / f"fresh-{self.chance.random()}"
        with self.monkeypatch.context() as patch:
            patch.setenv("WOA_HOME", str(fresh / "home"))
            twin = SmallProject(fresh, "path", self.upstream | self.edits, self.project.settings)
            twin.set(patches=self.project.patches)
            assert built == twin.build(*self.flags)
        assert not list(Path(self.project.folder, "dist").glob(".woa-*"))


def live(folder, kind, seed, length, monkeypatch):
    chance = random.Random(f"{kind} {seed}")
    life = Life(folder, kind, chance, monkeypatch)
    events = [name for name in vars(Life) if name.startswith("do_")]
    events += ["do_publish", "do_publish", "do_kill_a_build", "do_change_the_patches"]
    life.check_the_wheel()
    for event in chance.choices(events, k=length):
        print(event)
        getattr(life, event)()
        life.check_the_users_files()
        if chance.random() < 0.4:
            print("build")
            life.check_the_wheel()
    life.check_the_wheel()
    life.check_the_users_files()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.extended
def test_a_few_lives(tmp_path, kind, seed, monkeypatch):
    live(tmp_path, kind, seed, 20, monkeypatch)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(100, 100 + int(os.environ.get("WOA_TEST_LIVES", "25"))))
@pytest.mark.parametrize("kind", KINDS)
def test_many_lives(tmp_path, kind, seed, monkeypatch):
    live(tmp_path, kind, seed, 40, monkeypatch)
