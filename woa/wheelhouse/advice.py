"""Says what to do about a failed build, by the cause that its log shows. The causes are data."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from woa.formats.toml import build, read_toml
from woa.wheelhouse.target import PythonTarget

_END_OF_LOG = 1 << 16
_OF_COMPILER_OR_LINKER = re.compile(r"([\d)]|\b(ld|lld-link|LINK)|\.obj) ?: (fatal )?error")


@dataclass(frozen=True)
class Cause:
    """`pattern` is looked for in the first error, and with `in_log` also at the log's end."""

    id: str
    pattern: str
    fix: str
    in_log: bool = False


def advice_for(first_error: str, log: Path | None, package: str, target: PythonTarget) -> Cause:
    """The cause, with its fix made out for this package."""
    end = log.read_bytes()[-_END_OF_LOG:].decode(errors="replace") if log else ""
    searches = [(cause, first_error) for cause in _causes()]
    searches += [(cause, end) for cause in _causes() if cause.in_log]
    for cause, text in searches:
        if found := re.search(cause.pattern, text):
            subject = next(filter(None, found.groups()), "")
            return _made_out(cause, package, target, subject)
    kind = "compile-error" if _OF_COMPILER_OR_LINKER.search(first_error) else "build-failed"
    return named_advice(kind, package, target)


def named_advice(id: str, package: str, target: PythonTarget) -> Cause:
    return _made_out(next(cause for cause in _causes() if cause.id == id), package, target, "")


def _made_out(cause: Cause, package: str, target: PythonTarget, subject: str) -> Cause:
    patch = f"put a patch in DIR/{package} and give --patches DIR"
    fix = cause.fix.format(package=package, python=target.name, subject=subject, patch=patch)
    return Cause(cause.id, cause.pattern, " ".join(fix.split()))


@cache
def _causes() -> tuple[Cause, ...]:
    path = Path(__file__).with_name("causes.toml")
    return build(tuple[Cause, ...], read_toml(path)["cause"], path)
