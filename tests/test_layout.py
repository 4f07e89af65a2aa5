"""The rules that keep the package's parts apart."""

import ast
import re
from collections import Counter
from functools import cache

import pytest

from tests.support.cli import ROOT
from woa.recipes.names import STAGES

# The table in the manual is the rule.
LAYERS = re.findall(r"(?m)^\| `(\w+)/` ", (ROOT / "docs/development.md").read_text())
# These run under another Python, as programs of their own.
GUESTS = re.compile(r"recipes/sample/|recipes/\w+_smoke\.py|/guest/")


@cache
def modules():
    paths = sorted((ROOT / "woa").glob("*/**/*.py"))
    named = {path.relative_to(ROOT / "woa").as_posix(): path for path in paths}
    return [
        (name, list(ast.walk(ast.parse(path.read_bytes()))))
        for name, path in named.items()
        if not GUESTS.search(name)
    ]


def test_the_manual_lists_every_package_and_each_has_code_and_tests():
    packages = {name.split("/")[0] for name, _ in modules() if not name.endswith("__init__.py")}
    assert packages == set(LAYERS) and len(LAYERS) > 10
    assert [name for name in LAYERS if not any(ROOT.glob(f"tests/{name}/**/test_*.py"))] == []


def test_there_is_one_module_or_package_for_each_stage_and_nothing_else():
    found = {
        name.split("/")[1].removesuffix(".py")
        for name, _ in modules()
        if name.startswith("stages/")
    }
    # The test stage is planned by testing/, which chooses its device.
    assert found == {"__init__", *(stage.replace("-", "_") for stage in STAGES)} - {"test"}


def test_no_product_file_is_named_like_a_test():
    names = [name for name, _ in modules()]
    assert "cli/testing.py" in names
    assert [name for name in names if re.search(r"(\b|_)tests?(\b|_)", name)] == []


def test_no_class_name_means_two_things():
    classes = Counter(
        node.name for _, nodes in modules() for node in nodes if isinstance(node, ast.ClassDef)
    )
    assert classes["Builder"] == 1
    assert [name for name, count in classes.items() if count > 1] == []


def importers_of(prefix):
    return {
        name
        for name, nodes in modules()
        if any(imported.startswith(prefix) for imported in imports(nodes))
    }


def test_only_the_choosers_know_each_builder_and_device():
    # builders/choose.py loads them by name.
    assert not importers_of("woa.builders.cmake.builder.")
    assert not importers_of("woa.builders.bazel.builder.")
    assert importers_of("woa.devices.emulator.device.") == {"devices/choose.py"}
    assert importers_of("woa.devices.ssh.device.") == {"devices/choose.py", "testing/remote/run.py"}
    asking = {
        name
        for name, nodes in modules()
        if any(
            isinstance(n, ast.Attribute) and ast.unparse(n).endswith("bazel.targets") for n in nodes
        )
    }
    assert {name.rpartition("/")[0] for name in asking} == {"recipes", "builders/bazel"}


@pytest.mark.parametrize(
    ("library", "users"),
    [
        ("requests", {"store/web.py"}),
        ("git", {"sources/gitpython.py"}),
        (
            "zipfile",
            {
                "store/unpack.py",
                "toolchain/wrappers.py",
                "python/wheelhouse/verdict/wheel_facts.py",
                "python/wheelhouse/verdict/source_files.py",
            },
        ),
    ],
)
def test_one_place_uses_each_library(library, users):
    assert importers_of(library) == users


def test_typer_stays_in_the_command_line():
    assert {name.split("/")[0] for name in importers_of("typer")} == {"cli"}


def test_pip_and_venv_are_each_called_from_one_place():
    callers = {
        name
        for name, nodes in modules()
        for node in nodes
        if isinstance(node, ast.List) and re.search(r"'-m', '(pip|venv)'", ast.unparse(node))
    }
    assert callers == {"system/pip.py", "python/env/command.py"}


def calls(nodes):
    return [n for n in nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)]


def imports(nodes):
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_down():
    upward = [
        (name, imported)
        for name, nodes in modules()
        for imported in imports(nodes)
        for layer in LAYERS[: LAYERS.index(name.split("/")[0])]
        if imported.startswith(f"woa.{layer}.")
    ]
    assert upward == []
    assert "pipeline/run.py" in importers_of("woa.engine.")


def test_only_the_command_line_prints():
    printers = {
        name.split("/")[0]
        for name, nodes in modules()
        if any(re.match(r"print\((?!.*file=(?!sys))", ast.unparse(node)) for node in calls(nodes))
        # These are programs of their own, such as a cross build's uname.
        and name not in ("python/build/cross/stand_ins.py", "recipes/libtensorflow/filegroups.py")
    }
    assert printers == {"cli"}


def test_children_start_in_one_place():
    starters = {
        name
        for name, nodes in modules()
        for node in nodes
        if isinstance(node, ast.Attribute)
        and re.fullmatch(
            r"subprocess\.(run|Popen|\w*call|check_output)|os\.system", ast.unparse(node)
        )
    }
    # The launcher runs by itself, without woa.
    assert starters == {"system/process.py", "system/orphans.py", "builders/cmake/launcher.py"}


def test_links_in_the_manual_lead_somewhere():
    broken, links = [], 0
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            links += 1
            target = page.parent / file if file else page
            text = target.read_text() if target.is_file() else ""
            headings = [
                re.sub(r"[^\w -]", "", h).lower() for h in re.findall(r"(?m)^#+ (.*)", text)
            ]
            if not target.exists() or (
                anchor and anchor not in [h.replace(" ", "-") for h in headings]
            ):
                broken.append((page.name, file, anchor))
    assert broken == [] and links > 20
