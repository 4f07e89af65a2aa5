import random
from xml.etree import ElementTree

from woa.reports.junit import write_junit
from woa.reports.report import STATUSES, CaseResult, Problem, Report


def written(folder, report, known=()):
    write_junit(folder / "new/junit.xml", "demo", report, dict.fromkeys(known, ""))
    return ElementTree.parse(folder / "new/junit.xml").find("testsuite")


def test_each_status_and_the_counts(tmp_path):
    tests = [CaseResult(f"//a:{status}", status, seconds=0.5) for status in STATUSES]
    report = Report([*tests, CaseResult("//a:old", "failed")], Problem("cut short"))
    suite = written(tmp_path, report, ["//a:old", "//a:passed"])
    assert {case.get("name"): [child.tag for child in case] for case in suite} == {
        "//a:passed": [],
        "//a:flaky": ["flakyFailure"],
        "//a:failed": ["failure"],
        "//a:timed-out": ["failure"],
        "//a:failed-to-build": ["error"],
        "//a:skipped": ["skipped"],
        "//a:not-run": ["skipped"],
        "//a:old": ["skipped"],
        "the run": ["error"],
    }
    counts = [suite.get(name) for name in ("tests", "failures", "errors", "skipped", "time")]
    assert counts == ["9", "2", "2", "3", "3.500"]


def test_text_stays_text(tmp_path):
    text, log = "</failure><x a=\"'&amp;]]> é\U0001f600", tmp_path / "log"
    log.write_bytes(f"{text}\r\n\0\x1b\ufffe https://me:secret@host/".encode() + b"\xff")
    (case,) = written(
        tmp_path, Report([CaseResult(text, "failed", log=str(log), first_error=text)])
    )
    assert case.get("name") == case[0].get("message") == text
    assert case[0].text == f"{text}\r\n\\x00\\x1b\\ufffe https://***@host/\ufffd"


def test_any_bytes_give_well_formed_xml_of_bounded_size(tmp_path):
    chance, log = random.Random(3), tmp_path / "log"
    log.write_bytes(chance.randbytes(300_000))
    words = "".join(map(chr, [*range(160), 0xD800, 0xDCFF, 0xFFFF]))
    (case,) = written(
        tmp_path, Report([CaseResult(words, "failed", log=str(log), first_error=words)])
    )
    assert 50_000 < len(case[0].text) < 150_000
