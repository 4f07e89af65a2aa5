"""`woa explain`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from woa.cli import output
from woa.cli.options import Json
from woa.errors import UsageError, has_errors
from woa.explain.diagnose import explain_log, explain_stream
from woa.explain.disks import with_full_disk

commands = typer.Typer()


@commands.command()
def explain(
    log: Annotated[str, typer.Argument(metavar="LOG", help="A build's log; - is standard input.")],
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The log's code page, if not UTF-8.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Say why a build failed, from its log, and what to do next."""
    if encoding:
        _require_text_encoding(encoding)
    if log == "-":
        explanation = explain_stream(sys.stdin.buffer, "standard input", encoding)
    else:
        explanation = explain_log(Path(log), encoding)
    findings = explanation.findings or list(filter(None, [explanation.doubt]))
    if log != "-" and has_errors(findings):
        findings = with_full_disk(findings, [Path(log).parent])
    code = output.report_findings(
        findings,
        as_json,
        "This log shows no error." if findings else "This log shows no failure.",
        first_error=explanation.first_error,
        evidence=explanation.evidence,
        source=explanation.source,
    )
    if explanation.findings and not as_json:
        if explanation.source:
            output.say(f"  source: {explanation.source}")
        output.say()
        width = len(str(explanation.evidence[-1].number))
        for line in explanation.evidence:
            output.say(f"  {line.number:>{width}} | {line.text}")
    raise typer.Exit(code)


def _require_text_encoding(name: str) -> None:
    try:
        b"\xff".decode(name, "replace")
    except (LookupError, UnicodeError) as error:
        fix = "Give a name that Python knows, such as cp850, cp1252, cp932 or gbk."
        raise UsageError("bad-option", f"--encoding: {name!r} is not an encoding", fix) from error
