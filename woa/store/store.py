"""The tools under WOA_HOME, which any number of runs share."""

import dataclasses
import os
import threading
from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath

from woa.errors import WoaError
from woa.formats.stored import read_stored, write_stored
from woa.store.archives import Archive, Archives, folder_name
from woa.store.pins import Pin
from woa.system.files import discard, extended_length, locked, remove, replace, scratch_folder
from woa.system.home import Home
from woa.system.progress import SILENT, Reporter
from woa.system.threads import Batch, ThreadReporter, result_of

_DOWNLOADS_AT_ONCE = 6


@dataclass(frozen=True)
class Installed:
    """An unpacked tool. `sha256` is the download's, also for an unpinned tool."""

    pin: Pin
    root: Path
    sha256: str

    @property
    def receipt(self) -> Path:
        return _receipt(self.root)


def tool_dir(home: Home, pin: Pin) -> PurePath:
    """Where the tool's root is or will be. This looks at no disk."""
    return home.tools / folder_name(pin, pin.marker, pin.unpack)


class Store:
    def __init__(
        self,
        home: Home,
        *,
        offline: bool = False,
        require_pins: bool = False,
        reporter: Reporter = SILENT,
    ) -> None:
        self._home = home
        self._require_pins = require_pins
        self._reporter = reporter
        self._archives = Archives(self._home, offline, reporter)

    def installed(self, pin: Pin) -> Installed | None:
        """The tool, if its receipt is written and the file that this names exists."""
        root = Path(tool_dir(self._home, pin))
        receipt = read_stored(_receipt(root))
        sha256, marker_file = receipt.get("sha256"), receipt.get("file")
        if (
            sha256
            and marker_file
            and os.path.lexists(root / marker_file)
            and self._is_meant(pin, sha256)
        ):
            return Installed(pin, root, sha256)
        return None

    def has(self, pin: Pin) -> bool:
        """Whether a tool is installed, or can be without a download."""
        return bool(self.installed(pin)) or self._archives.has(pin)

    def install(self, pins: Sequence[Pin]) -> list[Installed]:
        """Install those that are missing. One that fails does not stop the others."""
        self._refuse_unpinned(pins)
        done = {pin: tool for pin in pins if (tool := self.installed(pin))}
        missing = [pin for pin in dict.fromkeys(pins) if pin not in done]
        errors: list[WoaError] = []
        if missing:
            self._home.create()
        # One tool has its own line of progress, and needs no count.
        counter = self._reporter if len(missing) > 1 else SILENT
        with (
            counter.task("Installing tools", len(missing)) as task,
            closing(self._download_all(missing)) as outcomes,
        ):
            for ended, (pin, arrival) in enumerate(outcomes, 1):
                try:
                    done[pin] = self._unpack(pin, result_of(arrival) or self._archives.get(pin))
                except WoaError as error:
                    errors.append(error)
                task.update(ended)
        if len(errors) > 1:
            fixes = dict.fromkeys(error.fix for error in errors)
            raise WoaError(
                errors[0].id, "\n".join(error.message for error in errors), "\n".join(fixes)
            )
        if errors:
            raise errors[0]
        return [done[pin] for pin in pins]

    def download(self, pin: Pin) -> Path:
        """The verified archive, under its own name, in a folder that it shares with no other."""
        self._refuse_unpinned([pin])
        return self._archives.get(pin).path

    def adopt(self, pin: Pin, file: Path) -> Path:
        """Verify `file` and keep a copy as the pin's download."""
        self._refuse_unpinned([pin])
        return self._archives.adopt(pin, file).path

    def remove(self, pin: Pin) -> bool:
        """Delete the tool and its download, and say whether there was either."""
        root = Path(tool_dir(self._home, pin))
        with self._lock(pin):
            found = root.exists()
            _clear(root)
            return self._archives.remove(pin) or found

    def _download_all(
        self, pins: list[Pin]
    ) -> Generator[tuple[Pin, Archive | BaseException | None], None, None]:
        """Each download's outcome as it comes. Closing the generator stops the other downloads.

        Only the caller's thread hears Ctrl-C, so a pin that takes pip is left to the caller.
        """
        direct, stop = [pin for pin in pins if not pin.pip], threading.Event()
        reporter = ThreadReporter(self._reporter)
        archives = dataclasses.replace(self._archives, reporter=reporter)
        batch = Batch([partial(archives.get, pin, stop) for pin in direct], _DOWNLOADS_AT_ONCE)
        try:
            yield from ((pin, None) for pin in pins if pin.pip)
            yield from ((direct[index], outcome) for index, outcome in batch.outcomes())
        finally:
            stop.set()
            batch.close()
            reporter.close()

    def _is_meant(self, pin: Pin, sha256: str) -> bool:
        """Whether a download is the pin's. An unpinned file from another URL is another file."""
        if pin.sha256 or not self._archives.has_record(pin):
            return pin.sha256 in (None, sha256)
        return self._archives.expected(pin) == sha256

    def _unpack(self, pin: Pin, archive: Archive) -> Installed:
        from woa.store.layout import lay_out
        from woa.store.members import BadArchive

        root = Path(tool_dir(self._home, pin))
        with self._lock(pin):
            if tool := self.installed(pin):
                return tool
            if not archive.path.exists():  # Another run removed it meanwhile.
                archive = self._archives.get(pin)
            _clear(root)
            try:
                with (
                    self._reporter.task(f"Unpacking {pin.name}") as task,
                    scratch_folder(root.absolute().parent) as scratch,
                ):
                    # An archive's top folders can push a path past Windows' 260 characters.
                    staging = Path(extended_length(scratch / "new"))
                    found, marker_file = lay_out(pin, archive.path, staging, task)
                    replace(found, root)
            except BadArchive as problem:
                if archive.first_seen:
                    self._archives.forget(pin)
                raise WoaError(
                    "bad-archive",
                    f"cannot unpack {pin.file_name}: {problem}",
                    f"Check that the pin of {pin} names the right file.",
                ) from problem
            write_stored(
                _receipt(root), {"tool": pin, "sha256": archive.sha256, "file": marker_file}
            )
        return Installed(pin, root, archive.sha256)

    def _refuse_unpinned(self, pins: Sequence[Pin]) -> None:
        unpinned = [str(pin) for pin in pins if not pin.sha256]
        if unpinned and self._require_pins:
            raise WoaError(
                "unpinned",
                f"--require-pins refuses what is unpinned: {', '.join(unpinned)}",
                "Give each a sha256 in a file for --pins, or run without --require-pins.",
            )

    def _lock(self, pin: Pin) -> AbstractContextManager[None]:
        path = self._home.lock_file(f"tool-{tool_dir(self._home, pin).name}")
        return locked(path, str(pin), self._reporter)


def _receipt(root: Path) -> Path:
    return root.with_name(f"{root.name}.json")


def _clear(root: Path) -> None:
    # On Windows this fails while the tool is in use, before any of it is deleted.
    discard(root)
    remove(_receipt(root))
