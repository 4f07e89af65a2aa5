"""Decides whether a wheel that a build produced is the wheel that was wanted."""

import io
import re
import zipfile
from pathlib import Path

from woa.errors import WoaError
from woa.explain.diagnose import explain_stream
from woa.system.progress import Reporter
from woa.wheelhouse.target import PythonTarget
from woa.wheels.audit import audit_wheel
from woa.wheels.wheel import Wheel

# setuptools says this before it looks for a compiler.
_ATTEMPT = re.compile(rb"^\s*building '([^'\s]+)' extension", re.MULTILINE)
_COMPILER_ERROR = re.compile(rb"[\d)] ?: (fatal )?error( \w+)?:|Visual C\+\+ .* is required")
_BINARIES = (".pyd", ".dll", ".exe", ".so")


def attempted_extensions(log: Path) -> list[str]:
    return sorted({name.decode(errors="replace") for name in _ATTEMPT.findall(log.read_bytes())})


def first_error(log: Path, extension: str | None = None) -> str:
    """A build's first error.

    Errors before the first extension come from a setup.py's probes, and are harmless.
    """
    text = log.read_bytes()
    attempts = _ATTEMPT.finditer(text)
    start = next(
        (it.start() for it in attempts if extension in (None, it[1].decode(errors="replace"))), 0
    )
    return explain_stream(io.BytesIO(text[start:]), str(log)).first_error


def binaries_in(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        return [name for name in archive.namelist() if name.lower().endswith(_BINARIES)]


def accept(wheel: Path, project: str, target: PythonTarget, log: Path, reporter: Reporter) -> None:
    with Wheel(wheel) as opened:
        if opened.project != project or target.rank(opened.tags) is None:
            raise WoaError(
                "wrong-wheel", f"the build gave {wheel.name}, which is not {project} for {target}"
            )
    _refuse_fallback(wheel, project, log)
    findings = audit_wheel(wheel)
    if error := next((finding for finding in findings if finding.severity == "error"), None):
        raise WoaError("audit-failed", f"the wheel fails its audit [{error.id}]: {error.message}")
    for finding in findings:
        reporter.warn(f"{wheel.name}: {finding.message}")


def _refuse_fallback(wheel: Path, project: str, log: Path) -> None:
    """Refuse a wheel that lacks an extension.

    Many projects go on in pure Python when compiling fails, and report success.
    """
    # By its last name alone, because a project may install a module below another package.
    present = {name.rpartition("/")[2].partition(".")[0] for name in binaries_in(wheel)}
    lost = [name for name in attempted_extensions(log) if re.split("[./]", name)[-1] not in present]
    if lost or (not present and _COMPILER_ERROR.search(log.read_bytes())):
        cause = first_error(log, next(iter(lost), None)) or "see the log"
        raise WoaError(
            "extension-missing",
            f"it went on without {', '.join(lost) or 'its extension'}, which did not compile: "
            + cause,
            f"Mend that error. Or, if {project} will do without its extension, copy the wheel that "
            f"lacks it into the output folder and run this again: {wheel}",
        )
