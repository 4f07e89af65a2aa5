import pytest

from woa.errors import UsageError
from woa.reports.baseline import Comparison, compare, read_baseline, write_baseline
from woa.reports.report import CaseResult, Report

EDITED = """\
# Ours.
schema = 1

[failures]
# The long double ones
'//a:old' = 'see C:\\notes\\new.txt'  # since May
"//a/fixed" = ""
"//a:flaky" = "now and then"
"//a:filtered" = ""
"""
REPORT = Report(
    [
        CaseResult("//a:old", "timed-out"),
        CaseResult("//a/fixed:fixed", "passed"),
        CaseResult("//a:flaky", "flaky"),
        CaseResult("//a:new", "failed", first_error='C:\\temp\\new.c: "é" \\x01\x7f'),
        CaseResult("//a:late", "not-run"),
    ]
)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "known.toml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_writing_keeps_what_people_wrote(file, encoding):
    file.write_text(EDITED.rstrip(), encoding, newline="\r\n")
    assert compare(REPORT, read_baseline(file)) == Comparison(
        new=["//a:new"], known=["//a:old"], fixed=["//a/fixed:fixed"], absent=["//a:filtered"]
    )
    write_baseline(file, REPORT)
    assert file.read_text(encoding).startswith(EDITED.replace('"//a/fixed" = ""\n', ""))
    assert read_baseline(file)["//a:new"] == REPORT.tests[3].first_error


@pytest.mark.parametrize("text", ["", 'failures = { "//a/fixed" = "", "//b:c" = "mine" }'])
def test_other_layouts_are_written_afresh(file, text):
    file.write_text(f"# Ours.\n{text}")
    write_baseline(file, REPORT)
    known = read_baseline(file)
    assert known.keys() - {"//b:c"} == {"//a:old", "//a:new"}
    assert known.get("//b:c") == ("mine" if text else None)
    assert file.read_text().count("# Ours.\n") == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("schema = 2\nother = 1", "Upgrade woa"),
        ("[failure]", "Did you mean 'failures'"),
        ('failures = ["//a:b"]', "must be a table"),
        ('[failures]\n" " = ""', "not the label of a test"),
        ("[failures]\n//a:b", "not valid TOML"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(file, text, words):
    file.write_text(text)
    with pytest.raises(UsageError) as refusal:
        write_baseline(file, REPORT)
    assert words in refusal.value.message + refusal.value.fix
    assert file.read_text() == text
