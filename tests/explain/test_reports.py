"""Failures from public reports get their kind, and advice for the tool that failed."""

import csv
from pathlib import Path

import pytest

from tests.support.logs import cause, explain

FOLDER = Path(__file__).with_name("reports")
INDEX = (FOLDER / "index.tsv").read_text(encoding="utf-8").splitlines()
REPORTS = list(csv.DictReader(INDEX, delimiter="\t", quoting=csv.QUOTE_NONE))


def advice(name):
    [finding] = explain((FOLDER / f"{name}.log").read_bytes()).findings
    return f"{finding.message}\n{finding.fix}"


@pytest.mark.parametrize("report", REPORTS, ids=lambda report: report["log"])
def test_a_report_gets_its_finding_and_its_first_error(report):
    log = (FOLDER / report["log"]).read_bytes()
    explanation = explain(log)
    assert [finding.id for finding in explanation.findings] == [report["finding"]]
    assert report["first_error"] in explanation.first_error
    if b"bazel" not in log.lower() and b"/BUILD" not in log:
        assert "bazel" not in explanation.findings[0].fix.lower()


@pytest.mark.parametrize("report", REPORTS, ids=lambda report: report["log"])
def test_a_ci_systems_timestamps_change_nothing(report):
    lines = (FOLDER / report["log"]).read_bytes().splitlines()
    log = b"".join(b"2025-02-11T14:07:10.3703731Z " + line + b"\r\n" for line in lines)
    assert cause(log) == report["finding"]


def test_every_log_is_listed_with_its_source():
    listed = {report["log"] for report in REPORTS if report["source"].startswith("https://")}
    assert listed == {path.name for path in FOLDER.glob("*.log")}
    assert set((FOLDER / "reconstructed.txt").read_text().split()) <= listed


@pytest.mark.parametrize(
    ("name", "true_cause"),
    [
        ("stale-toolset-x86-objects", "VC/Auxiliary/Build"),
        ("python-lib-flake", "run the build again"),
        ("setuptools-misses-arm64-msvc", "Upgrade setuptools"),
        ("gyp-misses-arm64-toolset", "Upgrade node-gyp"),
        ("cibw-python-api-unresolved", "import library is for another machine"),
        ("ctypes-module-not-found", "full path"),
        ("configure-cannot-create-executables", "does not run on an x64 machine"),
        ("setup-python-install-throws", "cannot run on x64"),
        ("vcpkg-toolchain-combination", "optional component"),
        ("cross-to-x64-static-assert", "mixes two architectures"),
        ("installer-dependency-summary", "no wheel or binary"),
        ("pip-impimporter", "for want of a win_arm64 wheel"),
        ("cmake-config-guess-on-windows", "shell script"),
        ("installer-null-array", "no entry for ARM64"),
        ("link-arm64ec-hybrid-map", "x64 assembly"),
        ("msvc-neon-macro-arguments", "old preprocessor"),
        ("rust-lld-arm64ec", "too old for ARM64EC"),
        ("old-msvc-arm-neon-header", "only 32-bit ARM"),
        ("clang-msvc-neon-load-undefined", "arm64_neon.h"),
        ("cargo-xwin-clang-gets-imsvc", "plain clang"),
        ("go-install-cgo-off-undefined", "uses cgo"),
        ("gyp-cross-host-suffix-python", "a suffix"),
        ("maturin-xwin-msi-no-cabs", "old layout"),
        ("winnt-no-target-architecture", "without windows.h"),
        ("zig-runtime-lacks-int128-division", "does not have that function"),
        ("clang-cl-msvc-neon-dup-undefined", "which clang does not have"),
        ("msbuild-arm64-loads-x64-tool-dll", "picks its DLL for x64"),
        ("llvm-mingw-header-name-case", "letter case"),
        ("clangarm64-msvc-only-header", "under _MSC_VER"),
        ("cgo-cross-compiler-path-absent", "gives a path"),
        ("meson-python-ninja-mkdir-long-path", "260 characters"),
        ("cmake-arm-branch-skips-target", "skipped on Arm"),
    ],
)
def test_a_cause_that_the_log_does_not_show_is_one_of_several(name, true_cause):
    message, _, candidates = advice(name).partition("\n1. ")
    assert true_cause not in message
    assert true_cause in candidates
    assert "\n2. " in candidates
