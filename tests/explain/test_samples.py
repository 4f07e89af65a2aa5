"""Every sample log gets its cause, however it was saved and whatever surrounds it."""

import csv
import textwrap
from pathlib import Path

import pytest

from tests.support.logs import cause, explain
from woa.explain.diagnose import explain_log

LOGS = Path(__file__).with_name("logs")
SAMPLES = list(csv.DictReader((LOGS / "expected.tsv").read_text().splitlines(), delimiter="\t"))
FAILURES = [sample for sample in SAMPLES if sample["cause"] != "none"]
NOISE = (
    "[{0} / 14,022] Compiling tensorflow/core/op{0}.cc; 41s local "
    + "/Iexternal/errors " * 40
    + "\n"
    "INFO: From Compiling tensorflow/core/op{0}.cc:\n"
    "core/errors.h({0}): warning C4244: conversion from 'error::Code', possible loss of data\n"
)


def text_of(sample):
    data = (LOGS / sample["file"]).read_bytes()
    text = data.decode("utf-16") if data.startswith(b"\xff\xfe") else data.decode(errors="replace")
    return text.replace("\0", "").replace("\r\n", "\n")


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.split("\n"))


def cut_at(width):
    return each_line(
        lambda line: "\n".join(line[at : at + width] for at in range(0, len(line), width))
    )


def powershell(line):
    pieces = textwrap.wrap(line, 119, drop_whitespace=False, break_on_hyphens=False)
    return "\r\n".join(pieces)


SAVED_AS = {
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "UTF-16 after ASCII": lambda text: b"build 7\r\n" + text.encode("utf-16"),
    "UTF-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "cp1252": lambda text: ("Größe\n" + text).encode("cp1252", "replace"),
    "CR": lambda text: text.replace("\n", "\r"),
    "CR CR LF": lambda text: text.replace("\n", "\r\r\n"),
    "colour": each_line(lambda line: "\x1b[1A\x1b[K" + line.replace(": ", "\x1b[0m: \x1b[1;31m")),
    "GitHub": each_line(lambda line: "2025-02-11T14:07:10.3703731Z " + line),
    "gh": each_line(lambda line: "build\tRun bazel\t2025-02-11T14:07:10.3703731Z " + line),
    "Jenkins": each_line(lambda line: "[2025-02-11T14:07:10.370Z] " + line),
    "TeamCity": each_line(lambda line: "[14:07:10]W:\t [Step 2/3] " + line),
    "Docker": each_line(lambda line: "#12 301.2 " + line),
    "MSBuild nodes": each_line(lambda line: "  14>" + line),
    "indented": each_line(lambda line: "      " + line),
    "80 columns": cut_at(80),
    "100 columns": cut_at(100),
    "119 columns": cut_at(119),
    "PowerShell": each_line(powershell),
}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["file"])
def test_a_sample_gets_its_cause_and_a_useful_fix(sample):
    explanation = explain_log(LOGS / sample["file"])
    if sample["cause"] == "none":
        assert (explanation.findings, explanation.first_error) == ([], "")
        return
    [finding] = explanation.findings
    assert (finding.id, finding.severity) == (sample["cause"], "error")
    advice = f"{finding.message} {finding.fix}".lower()
    assert any(word in advice for word in sample["keywords"].split("|"))
    lines = text_of(sample).split("\n")
    assert explanation.first_error in " ".join(line.text.strip() for line in explanation.evidence)
    for line in explanation.evidence:
        assert line.text.split()[0] in lines[line.number - 1]


@pytest.mark.slow
@pytest.mark.parametrize("way", SAVED_AS)
def test_the_way_a_log_was_saved_changes_nothing(way):
    # One that is wrapped already cannot be wrapped again.
    twice = {"cmake-msb6006", "compiler-heap"} if way.endswith(("columns", "Shell")) else set()
    samples = [sample for sample in SAMPLES if sample["cause"] not in twice]
    found = {sample["file"]: cause(SAVED_AS[way](text_of(sample))) for sample in samples}
    assert found == {sample["file"]: sample["cause"] for sample in samples}


@pytest.mark.slow
def test_a_failure_is_found_in_the_middle_of_a_long_log():
    noise = "".join(NOISE.format(number) for number in range(700))
    for sample in FAILURES:
        text = text_of(sample)
        alone, buried = explain(text), explain(noise + text + noise)
        assert [finding.id for finding in buried.findings] == [sample["cause"]], sample["file"]
        assert buried.first_error == alone.first_error
        [line] = [it for it in buried.evidence if buried.first_error.startswith(it.text.strip())]
        assert line.number - noise.count("\n") in [line.number for line in alone.evidence]


def test_a_later_failure_does_not_hide_the_first():
    later = text_of({"file": "zip-over-4gb--a.log"})
    found = {sample["file"]: cause(text_of(sample) + "\n" + later) for sample in FAILURES}
    assert found == {sample["file"]: sample["cause"] for sample in FAILURES}


def test_a_failure_after_a_success_counts():
    earlier = text_of({"file": "clean-mirror-404.log"}) + text_of(
        {"file": "clean-wheel-and-import.log"}
    )
    found = {sample["file"]: cause(earlier + text_of(sample)) for sample in FAILURES}
    assert found == {sample["file"]: sample["cause"] for sample in FAILURES}


def test_a_retry_that_succeeds_leaves_only_the_broken_zip():
    retry = text_of({"file": "clean-msvc-warnings.log"})
    left = [sample["file"] for sample in SAMPLES if cause(text_of(sample) + retry) != "none"]
    assert left == ["zip-over-4gb--b.log"]
