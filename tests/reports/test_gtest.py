"""The counts in GoogleTest's summary."""

import random
from dataclasses import asdict

from woa.cli.report_text import print_report
from woa.reports.gtest import gtest_counts
from woa.reports.report import CaseCounts, CaseResult, Report, report_from


def summary(passed, failed, skipped):
    def tests(count):
        return f"{count} test" + "s" * (count != 1)

    lines = ["[  FAILED  ] A.B (0 ms)", "[  PASSED  ] 9 tests. A test has printed this."]
    lines += [
        f"[==========] {tests(passed + failed + skipped)} from 1 test suite ran. (3 ms total)"
    ]
    lines += [f"\x1b[0;32m[  PASSED  ] \x1b[m{tests(passed)}."]
    for word, count in ((" SKIPPED ", skipped), (" FAILED  ", failed)):
        if count:
            lines += [f"[ {word}] {tests(count)}, listed below:", *[f"[ {word}] A.B"] * count]
    return lines


def test_any_summary_with_either_line_end():
    chance = random.Random(2)
    for _ in range(200):
        counts = [chance.randrange(4) for _ in range(3)]
        printed = chance.choice(["\n", "\r\n"]).join(summary(*counts))
        assert gtest_counts(printed) == CaseCounts(*counts)
    assert gtest_counts("\n".join(summary(1, 1, 1)[:2])) is None


def test_the_report_shows_and_stores_them(capsys):
    tests = [CaseResult("a", "passed", cases=CaseCounts(5, 0, 1)), CaseResult("b", "passed")]
    report = Report([*tests, CaseResult("c", "failed", cases=CaseCounts(2, 1, 0))])
    print_report(report, None, None)
    shown = capsys.readouterr().out
    assert "5 passed, 1 skipped" in shown and "cases: 7 passed, 1 failed, 1 skipped" in shown
    assert report_from(asdict(report)) == report
