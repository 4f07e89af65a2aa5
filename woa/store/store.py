"""The tools under WOA_HOME, which any number of runs share."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.errors import WoaError
from woa.formats.stored import read_stored, write_stored
from woa.store.archives import Archive, Archives, folder_name
from woa.store.parallel import download_all
from woa.store.pins import Pin
from woa.system.files import extended_length, locked, remove, replace
from woa.system.home import Home
from woa.system.progress import SILENT, Reporter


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
        sha256, witness = receipt.get("sha256"), receipt.get("file")
        if sha256 and witness and os.path.lexists(root / witness) and self._is_meant(pin, sha256):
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
            closing(download_all(self._archives, missing)) as outcomes,
        ):
            for ended, (pin, arrival) in enumerate(outcomes, 1):
                try:
                    if isinstance(arrival, BaseException):
                        raise arrival
                    done[pin] = self._unpack(pin, arrival or self._archives.get(pin))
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
                with self._reporter.task(f"Unpacking {pin.name}") as task:
                    found, witness = lay_out(pin, archive.path, _staging(root) / "new", task)
                replace(found, root)
            except BadArchive as problem:
                if archive.first_seen:
                    self._archives.forget(pin)
                raise WoaError(
                    "bad-archive",
                    f"cannot unpack {pin.file_name}: {problem}",
                    f"Check that the pin of {pin} names the right file.",
                ) from problem
            finally:
                # A scanner that holds a leftover file must not cost the installation.
                with suppress(PermissionError):
                    remove(_staging(root))
            write_stored(_receipt(root), {"tool": pin, "sha256": archive.sha256, "file": witness})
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


def _staging(root: Path) -> Path:
    """The folder to unpack in. It is always the same, so a run clears what a killed one left."""
    # An archive's top folders can push a path past Windows' 260 characters.
    return Path(extended_length(root.absolute().with_name(f".{root.name}.part")))


def _clear(root: Path) -> None:
    staging = _staging(root)
    remove(staging)
    if os.path.lexists(root):
        # On Windows this fails while the tool is in use, before any of it is deleted.
        replace(root, staging)
    remove(_receipt(root))
    remove(staging)
