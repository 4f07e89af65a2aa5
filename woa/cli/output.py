"""Results on standard output, as plain text or one JSON object; errors on standard error.

Only at a terminal is anything coloured or wrapped: elsewhere programs parse these lines.
"""

import io
import json
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal

from woa.errors import CommandError, Finding, Interrupted, WoaError, fix_lines, has_errors
from woa.formats.plain import plain
from woa.system import echo
from woa.system.redact import learn_secrets, learn_settings, redact

SCHEMA = 1
_LINES_SHOWN = 15
Volume = Literal["quiet", "normal", "verbose"]
volume: Volume = "normal"
_wants_json = False


def set_volume(wanted: Volume) -> None:
    global volume
    volume = wanted
    echo.listener = tell_verbatim if wanted == "verbose" else None


def begin(arguments: list[str]) -> None:
    """Note whether errors go out as JSON, before parsing has had a chance to fail."""
    global _wants_json
    learn_secrets(arguments)
    learn_settings(os.environ)
    own = arguments[: arguments.index("--")] if "--" in arguments else arguments
    _wants_json = "--json" in own and own[0] not in ("cc", "c++")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A cp1252 pipe cannot take every file name.
            stream.reconfigure(errors="backslashreplace")


def say(text: str = "") -> None:
    """Prose on standard output."""
    if sys.stdout.isatty():
        _show(text, stderr=False)
    else:
        say_verbatim(text)


def say_verbatim(text: str) -> None:
    """Commands, paths and tables on standard output."""
    print(redact(text), flush=True)


def tell(text: str) -> None:
    """A line for the person, which must not mix with the result."""
    if sys.stderr.isatty():
        with suppress(OSError):
            _show(text, stderr=True)
    else:
        tell_verbatim(text)


def tell_verbatim(text: str) -> None:
    with suppress(OSError):
        print(f"{redact(text)}\n", end="", file=sys.stderr, flush=True)


def _show(text: str, stderr: bool) -> None:
    from woa.cli.terminal import show

    show(redact(text), stderr)


def print_json(fields: Mapping[str, object]) -> None:
    """Print a command's one object. Dataclasses and paths may stand anywhere in `fields`."""
    global _wants_json
    text = json.dumps(plain({"schema": SCHEMA, "ok": True, **fields}), indent=2)
    # Whatever goes wrong from here on, no second object follows.
    _wants_json = False
    print(f"{text}\n", end="", flush=True)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    import shutil

    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    if (excess := sum(widths) + 2 * (len(widths) - 1) - room) > 0 and widths[0] > room // 2:
        # Long names, such as tests have, stand above their rows.
        widths[0] = max(widths[0] - excess, len(cells[0][0]))
    for row in cells:
        if len(row[0]) > widths[0]:
            say_verbatim(row[0])
            row[0] = ""
        line = "  ".join(map(str.ljust, row, widths)).rstrip()
        if len(line) > room:
            # The last cell is a path or prose. On a line of its own it spoils no column.
            say_verbatim("  ".join(map(str.ljust, row[:-1], widths)).rstrip())
            (say_verbatim if os.sep in row[-1] else say)(f"    {row[-1]}")
        else:
            say_verbatim(line)


def format_size(size: float) -> str:
    for unit in ("B", "kB", "MB"):
        if size < 1000:
            return f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"


def format_duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def format_finding(finding: Finding) -> str:
    return f"{finding.severity} [{finding.id}]: {finding.message}" + fix_lines(finding.fix)


def report_findings(findings: list[Finding], as_json: bool, all_well: str, **extra: object) -> int:
    """Print a check's result and return its exit code."""
    ok = not has_errors(findings)
    if as_json:
        print_json({"ok": ok, "findings": findings, **extra})
    else:
        for finding in findings:
            say(format_finding(finding))
        if ok:
            say(all_well)
    return 0 if ok else 1


def failed(error: WoaError, **extra: object) -> int:
    details: dict[str, object] = {"id": error.id, "message": error.message, "fix": error.fix}
    text = f"error: {error.message}"
    if isinstance(error, CommandError):
        details |= {"output": error.output, "log": error.log}
        text += "".join(f"\n  | {line}" for line in error.output.splitlines()[-_LINES_SHOWN:])
        if error.log:
            text += f"\n  log: {error.log}"
    if _wants_json:
        with suppress(OSError):
            print_json({"ok": False, "error": details, **extra})
    tell(text + fix_lines(error.fix))
    return error.exit_code


def interrupted() -> int:
    return failed(Interrupted("Run the same command to carry on."))


def first_error_line(error: str) -> str:
    """A failure's first error as it is shown below it, with one label."""
    return f"  first error: {error.removeprefix('error: ')}"
