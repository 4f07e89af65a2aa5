import pytest

from tests.support.cross import attempt
from woa.builders.autotools import dejagnu
from woa.system.files import write_file

SUITE = """
pass "a.c -O0"; pass "a.c -O2"
pass "b.c -O0"; verbose -log "it printed 5"; fail "b.c -O2 execution test"
setup_xfail "*-*-*"; fail "known.c"
unsupported "../../source/own/other.c"
unresolved "lost.c: no compiler"
"""


@pytest.mark.slow
def test_each_file_gets_its_worst_result(tmp_path):
    write_file(tmp_path / "own.tests/all.exp", SUITE)
    write_file(tmp_path / "go.sum", "not DejaGnu's")
    said = attempt("runtest", "--tool", "own", cwd=tmp_path).out

    assert dejagnu.summaries(tmp_path) == [tmp_path / "own.sum"], said
    results = list(dejagnu.results(tmp_path / "own.sum"))
    assert {result.label: result.status for result, _ in results} == {
        "a.c": "passed",
        "b.c": "failed",
        "known.c": "passed",
        "own/other.c": "skipped",
        "lost.c": "failed",
    }
    assert results[1][1] == "it printed 5\nFAIL: b.c -O2 execution test\n"
