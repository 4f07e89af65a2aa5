"""`woa explain` as a user runs it."""

import gzip
from pathlib import Path

import pytest

from tests.support.cli import woa
from tests.support.wine import wine_woa

LOGS = Path(__file__).with_name("logs")


def test_a_failure_is_shown_with_its_fix_its_source_and_its_lines():
    out = woa("explain", LOGS / "msvc-too-old.log", code=1, env={"PYTHONIOENCODING": "cp1252"}).out
    assert out.startswith("error [msvc-too-old]: ")
    assert "\n  fix: " in out
    assert "\n  source: https://" in out
    assert "\n  5 | fatal error C1007" in out


def test_json_from_standard_input():
    report = woa("explain", "-", "--json", input="one\nOSError: odd\n", code=1).json
    assert (report["ok"], report["first_error"]) == (False, "OSError: odd")
    assert [finding["id"] for finding in report["findings"]] == ["unknown"]
    assert report["evidence"] == [
        {"number": 1, "text": "one"},
        {"number": 2, "text": "OSError: odd"},
    ]


def test_no_failure():
    report = woa("explain", LOGS / "clean-mirror-404.log", "--json").json
    assert (report["ok"], report["findings"]) == (True, [])
    assert woa("explain", "-", input="[2/2] Linking a\n").out == "This log shows no failure.\n"


def test_what_is_not_a_log(tmp_path):
    (tmp_path / "log.gz").write_bytes(gzip.compress(b"ERROR: x"))
    assert "Unpack it" in woa("explain", tmp_path / "log.gz", code=2).err
    assert "cannot read" in woa("explain", tmp_path, "--json", code=2).json["error"]["message"]


@pytest.mark.slow
def test_on_windows_standard_input_keeps_its_bytes():
    log = (LOGS / "long-path--a.log").read_bytes()
    report = wine_woa("explain", "-", "--json", stdin=log, code=1).json
    assert [finding["id"] for finding in report.get("findings", [])] == ["long-path"], report
