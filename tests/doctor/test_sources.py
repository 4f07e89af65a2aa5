from pathlib import Path

import pytest

from woa.doctor.checks import diagnose_tools

BOUNDS = "_TF_MIN_BAZEL_VERSION = '4.2.2'\n_TF_MAX_BAZEL_VERSION = '5.99.0'\n"


def checkout(machine, files):
    for name, content in files.items():
        path = machine.folder / "tree" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return machine.folder / "tree"


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({".bazelversion": "4.2.1\n"}, None),
        ({".bazelversion": "4.x\n"}, None),
        ({".bazelversion": "latest\n"}, None),
        ({".bazelversion": "57d6a25b909392e1ea292fea4fce775f46639a5b"}, None),
        ({".bazelversion": "4.2.2\n# a comment"}, "warning"),
        ({".bazelversion": "3.1.0"}, "warning"),
        ({".bazelversion": "6.5.0\r\n".encode("utf-16")}, "error"),
        ({"configure.py": BOUNDS}, "error"),
    ],
)
def test_the_bazel_that_a_tree_asks_for(linux, files, severity):
    found = linux.verdicts(extends="", source=checkout(linux, files))
    assert found == ({"wrong-bazel-version": severity} if severity else {})


def test_the_unstamped_fork_passes_a_minimum_but_not_another_series(kit):
    tree = checkout(kit, {".bazelversion": "4.2.2", "configure.py": BOUNDS})
    assert kit.findings(source=tree) == {}
    checkout(kit, {".bazelversion": "6.5.0"})
    assert kit.verdicts(source=tree) == {"wrong-bazel-version": "error"}


def test_woas_own_tree_is_judged_only_after_the_sources_stage(kit):
    project = kit.project()
    Path(project.workspace.tree).mkdir(parents=True)
    Path(project.workspace.tree, ".bazelversion").write_text("6.5.0")
    assert kit.findings() == {}
    assert [finding.id for finding in diagnose_tools(project)] == ["wrong-bazel-version"]


def test_a_converted_checkout(kit):
    tree = checkout(kit, {"third_party/a/dos.patch": "--- a/x.bat\n+++ b/x.bat\n+rem\r\n"})
    assert kit.findings(source=tree) == {}
    checkout(kit, {"third_party/b.patch": "--- a/x\r\n+++ b/x\r\n"})
    finding = kit.findings(source=tree)["patch-crlf"]
    assert finding.severity == "error"
    assert "core.autocrlf=false" in finding.fix
