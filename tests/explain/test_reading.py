"""Code pages, enormous lines, block boundaries and rubbish."""

import io
import random
from pathlib import Path

import pytest

from tests.support.cli import woa_here
from tests.support.logs import cause, explain
from woa.explain.diagnose import explain_stream
from woa.system.text import BLOCK

ERROR = "a.cc(3): fatal error C1060: compiler is out of heap space\n"
FILLER = "Compiling " + "long/path/" * 99 + "\n"
SUCCESS = "INFO: Build completed successfully, 3 total actions\n"


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("gbk", "无法打开包括文件"),
        ("cp950", "無法開啟包含檔案"),
        ("cp932", "include ファイルを開けません"),
        ("cp949", "포함 파일을 열 수 없습니다"),
        ("cp866", "Не удается открыть файл включение"),
        ("cp1251", "Не удается открыть файл включение"),
        ("cp850", "Datei (Include) kann nicht geöffnet werden"),
        ("cp1252", "Le fichier spécifié est introuvable"),
    ],
)
def test_a_local_code_page_is_shown_as_it_was_meant(page, words, tmp_path):
    line = f"a.cc(1): fatal error C1083: {words}: 'b.h'"
    (tmp_path / "log").write_bytes(line.encode(page))
    report = woa_here("explain", tmp_path / "log", "--encoding", page, "--json", code=1).json
    assert report["first_error"] == line
    assert cause(line.encode(page)) == report["findings"][0]["id"]


def test_a_letter_may_straddle_two_blocks_in_any_encoding():
    line = "a.cc(1): fatal error C1083: 无法打开包括文件: 'b.h'"
    log = "x" * (BLOCK - 30) + "\n" + line
    assert explain_stream(io.BytesIO(log.encode("gbk")), "log", "gbk").first_error == line


@pytest.mark.parametrize("name", ["klingon", "base64", "idna"])
def test_an_encoding_must_be_one_for_text(name):
    result = woa_here("explain", __file__, "--encoding", name, "--json", code=2)
    assert result.json["error"]["id"] == "bad-option"


@pytest.mark.parametrize("before", [0, 1_000_000])
def test_an_error_inside_one_enormous_line(before):
    explanation = explain("x" * before + ERROR.strip() + " y" * 500_000)
    assert explanation.findings[0].id == "compiler-heap"
    assert {line.number for line in explanation.evidence} == {1}
    assert max(len(line.text) for line in explanation.evidence) < 1100


def test_an_error_is_found_wherever_a_block_ends():
    for shift in (0, 18, 24):
        before = "x" * (BLOCK - shift - 2) + "\n\n"
        [line] = explain(before + ERROR + FILLER * 600).evidence
        assert (line.number, line.text) == (3, ERROR.strip())


def test_only_the_last_success_in_a_long_log_matters():
    gap = FILLER * 300
    assert cause((ERROR + gap) * 10 + SUCCESS + gap * 2) == "none"
    later = explain((ERROR + gap) * 10 + SUCCESS + gap + "KeyError: 'x'\n" + gap * 2)
    assert later.first_error == "KeyError: 'x'"


def test_thousands_of_false_cues_do_not_hide_an_error():
    noise = "WARNING: the mirror said Error: FAILED\n" * 4000 + FILLER * 300
    assert cause(noise + ERROR + noise) == "compiler-heap"


def test_utf16_that_ends_a_block_in_letters_that_look_like_narrow_text():
    before = "x" * (BLOCK // 2 - 6) + "\n一上上上\n"
    assert cause((before + ERROR).encode("utf-16")) == "compiler-heap"


def test_errors_that_bazel_outlived_are_not_the_cause():
    chatter = "INFO: From Executing genrule //:g:\n" + FILLER * 20 + "error: no git here\n"
    action = "ERROR: BUILD:1:1: Executing genrule //:h failed (Exit 1)\nKeyError: 'x'\n"
    log = (chatter + FILLER * 20) * 20 + "[1 / 2] Waiting\n" * 200 + action
    assert explain(log).first_error == "KeyError: 'x'"


def test_a_progress_display_that_overwrites_its_line():
    assert explain(f"start\n[1 / 9] a\r[2 / 9] b\r{ERROR}").first_error == ERROR.strip()


def test_credentials_stay_out():
    explanation = explain("ERROR: cannot reach https://ann:hunter2@example.org/a?token=s3cret\n")
    assert "example.org" in explanation.first_error
    assert "hunter2" not in repr(explanation)
    assert "s3cret" not in repr(explanation)


def test_damaged_logs_never_crash_and_a_failure_always_has_evidence():
    chance = random.Random(6)
    samples = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("logs/*.log"))]
    for _ in range(150):
        pieces = [sample[chance.randrange(len(sample)) :] for sample in chance.sample(samples, 2)]
        explanation = explain(chance.randbytes(chance.randrange(40)).join(pieces))
        assert bool(explanation.findings) == bool(explanation.evidence)
        assert bool(explanation.findings) == bool(explanation.first_error)
