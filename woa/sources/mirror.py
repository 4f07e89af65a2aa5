"""The store's shallow copy of one git repository. Checkouts and bundles are made from it."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from woa.errors import CommandError, WoaError
from woa.sources.git import Git
from woa.system.files import locked, replace, staged, walk, write_file
from woa.system.home import Home
from woa.system.orphans import after_orphans
from woa.system.progress import Reporter
from woa.system.redact import learn_secrets, redact
from woa.system.secret_places import without_login


def mirror_folder(home: Home, url: str) -> PurePath:
    """The folder for a URL's mirror. A password has no part in its name, so it may change."""
    address = without_login(url).rstrip("/\\").removesuffix(".git")
    name = re.sub(r"[^A-Za-z0-9-]+", "-", re.split(r"[/\\:]", redact(address))[-1])[:24]
    return home.mirrors / f"{name}-{hashlib.sha256(address.encode()).hexdigest()[:8]}.git"


class Mirror:
    def __init__(
        self,
        home: Home,
        url: str,
        program: Path,
        reporter: Reporter,
        *,
        offline: bool = False,
        log: Path | None = None,
    ) -> None:
        self.url = url
        folder = Path(mirror_folder(home, url))
        self.git = Git(program, folder, folder, log)
        learn_secrets([url])
        self._reporter = reporter
        self._offline = offline

    def commit(self, commit: str, *, with_parent: bool = False) -> str:
        """Fetch a commit unless it is here, and return its id."""
        ref = f"refs/woa/commits/{commit.lower()}"
        with self._open():
            if not self._id_of(f"{ref}^" if with_parent else ref):
                self._fetch(commit, ref, depth=2 if with_parent else 1)
            return self._required(ref)

    def parent(self, commit: str) -> str:
        return self._required(self.commit(commit, with_parent=True) + "^")

    def branch(self, name: str) -> str:
        """The commit that a branch or tag had when it was first fetched."""
        ref = "refs/woa/branches/" + name.encode().hex()
        with self._open():
            if not self._id_of(ref):
                self._fetch(name, ref, depth=1)
                self._reporter.note(f"  {name} is at {self._required(ref)}; woa keeps that commit")
            return self._required(ref)

    def has_with_parent(self, commit: str) -> bool:
        return self.git.folder.is_dir() and bool(self._id_of(f"{commit}^"))

    @contextmanager
    def _open(self) -> Iterator[None]:
        folder = self.git.folder
        with (
            locked(folder.with_suffix(".lock"), self.url, self._reporter),
            after_orphans(folder.with_suffix(".children")),
        ):
            if not folder.is_dir():
                with staged(folder) as new:
                    fresh = Git(self.git.program, new, new, self.git.log)
                    fresh.init()
                    fresh("config", "uploadpack.allowAnySHA1InWant", "true")
            # Only a git that was killed can have left these: we hold the lock.
            for stale in (*folder.glob("*.lock"), *folder.glob("refs/**/*.lock")):
                stale.unlink()
            yield

    def _fetch(self, name: str, ref: str, depth: int) -> None:
        if self._offline and not _is_folder(self.url):
            raise WoaError(
                "offline",
                f"{name} of {self.url} is not in the store, and --offline forbids fetching it",
                "Run this once without --offline, or import a bundle.",
            )
        try:
            with self._reporter.task(f"fetching {self.url}") as task:
                self.git.fetch(self.url, f"+{name}:{ref}", depth, task)
        except CommandError as error:
            error.message = f"cannot fetch {name} from {self.url}"
            error.fix = "Check the network, or give another url in a recipe that extends this one."
            raise

    def _id_of(self, name: str) -> str | None:
        return self.git.answer("rev-parse", "--verify", "-q", f"{name}^0")

    def _required(self, name: str) -> str:
        if found := self._id_of(name):
            return found
        raise WoaError(
            "no-such-commit",
            f"{self.url} has no commit {name}",
            "Give the recipe the full id of a commit that has been pushed there. "
            "A commit of a fork needs that fork's url.",
        )


def _is_folder(url: str) -> bool:
    return url.startswith("file://") or os.path.exists(url)


def merge_mirror(source: Path, target: Path, reporter: Reporter) -> None:
    """Move another copy's commits in. This needs no git, which a fresh machine lacks."""
    with locked(target.with_suffix(".lock"), str(target), reporter):
        if not target.exists():
            replace(source, target)
            return
        cut_off: set[str] = set()
        with_parents: set[str] = set()
        for folder in (source, target):
            listing = folder / "shallow"
            shallow = set(listing.read_text("ascii").split()) if listing.exists() else set()
            cut_off |= shallow
            with_parents |= {ref.name for ref in folder.glob("refs/woa/commits/*")} - shallow
        # Refs go last, so that none ever leads to what is not there.
        _move_files(source, target, "objects")
        write_file(target / "shallow", "".join(f"{id}\n" for id in sorted(cut_off - with_parents)))
        _move_files(source, target, "refs")


def _move_files(source: Path, target: Path, part: str) -> None:
    for path in list(walk(source / part)):
        place = target / path.relative_to(source)
        place.parent.mkdir(parents=True, exist_ok=True)
        replace(path, place)
