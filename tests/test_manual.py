"""The manual lists every option, recipe key and environment variable."""

import ast
import re
from dataclasses import fields, is_dataclass
from fnmatch import fnmatchcase
from typing import get_args, get_type_hints

import pytest

from tests.support.cli import ROOT
from woa.cli.application import application
from woa.recipes.model import Recipe
from woa.store.pins import Pin

# Users do not set these. woa passes them to its own child processes and CMake scripts.
INTERNAL = (
    *("WOA_AS_RUNNER", "WOA_CCACHE*", "WOA_CTEST_*", "WOA_FIFO"),
    *("WOA_*_LOG", "WOA_*_OPTIONS", "WOA_PREFIXES", "WOA_PYTHON_*", "WOA_RUN_FAILURE"),
    *("WOA_SCRIPT_RUNNER", "WOA_SECRET_", "WOA_SSH_AUTH_SOCK", "WOA_TARGET_*", "WOA_TEST_*"),
    *("WOA_UNDER_CTEST", "WOA_USERS_PATH", "WOA_USES*", "WOA_WHEEL_SHA256", "WOA_WORK"),
    *("_WOA_COMPLETE", "WOA_REFUSAL", "WOA_BUILD_FOLDERS", "WOA_RUN_MARK"),
    *("WOA_WRITABLE", "COLLECT_GCC*"),
)
# The system, a shell or Bazel sets these.
OF_THE_SYSTEM = (
    *("HOME", "LC_CTYPE", "MSYSTEM", "PATH", "PROGRAMFILES*", "SYSTEMDRIVE", "SYSTEMROOT"),
    *("TEST_SRCDIR", "TEST_TMPDIR", "USERNAME", "USERPROFILE", "VS140COMNTOOLS"),
)


def page(name):
    return (ROOT / "docs" / name).read_text()


def quoted(text):
    return " ".join(re.findall(r"`([^`\n]+)`", text))


def sections(text):
    """Each heading with the text up to the next heading."""
    return re.findall(r"(?ms)^#+ ([^\n]*)\n(.*?)(?=^#+ |\Z)", text)


def commands(command, path="woa"):
    if not hasattr(command, "commands"):
        yield path, command
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{path} {name}")


COMMANDS = dict(commands(application()))


@pytest.mark.parametrize("path", COMMANDS)
def test_a_commands_section_has_its_options_and_no_others(path):
    found = sections(page("commands.md"))
    text = " ".join(body for heading, body in found if f"`{path}`" in heading)
    assert text, f"docs/commands.md needs a heading with `{path}`"
    listed = set(re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", quoted(text)))
    options = {
        name
        for parameter in COMMANDS[path].params
        for name in parameter.opts
        if name.startswith("-") and not parameter.hidden
    }
    everywhere = {"-v", "--verbose", "-q", "--quiet", "--out", "--output"}
    assert options - everywhere - listed == set(), "missing from docs/commands.md"
    assert listed - options == set(), "in docs/commands.md, but not an option"


def keys_of(kind):
    if is_dataclass(kind) and kind is not Pin:
        for field in fields(kind):
            yield field.name.replace("_", "-")
            yield from keys_of(get_type_hints(kind)[field.name])
    for argument in get_args(kind):
        yield from keys_of(argument)


@pytest.mark.parametrize("field", fields(Recipe), ids=lambda field: field.name)
def test_a_tables_section_has_its_keys(field):
    table = field.name.replace("_", "-")
    wanted = {table, *keys_of(get_type_hints(Recipe)[field.name])}
    title = re.compile(rf"`\[{table}[].]" if len(wanted) > 1 else rf"^Keys$|`\[{table}[].]")
    found = [" ".join(it) for it in sections(page("recipes.md")) if title.search(it[0])]
    assert wanted - set(re.findall(r"[\w-]+", quoted(" ".join(found)))) == set()


def variables_in(source):
    """The names that start with WOA_, and the others that are looked up in an environment."""
    yield from re.findall(r'(?:environ\[|environ\.get\(|getenv\(|envvar=)\s*"([A-Z_]\w*)"', source)
    if "WOA_" in source:
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Constant) and re.fullmatch(r"WOA_\w+", str(node.value)):
                yield node.value


def test_the_search_for_variables_finds_each_way_to_read_one():
    source = 'N = "WOA_A"\nf(os.environ["B"], host.environ.get("C"), os.getenv("D"), envvar="E")'
    assert sorted(variables_in(source)) == ["B", "C", "D", "E", "WOA_A"]


def test_every_variable_is_listed():
    text = dict(sections(page("commands.md")))["Variables"]
    listed = quoted(" ".join(re.findall(r"(?m)^\| (.*?) \|", text))).split()
    read = {name for file in ROOT.glob("woa/**/*.py") for name in variables_in(file.read_text())}
    known = [*listed, *INTERNAL, *OF_THE_SYSTEM]
    missing = {name for name in read if not any(fnmatchcase(name, it) for it in known)}
    assert "WOA_HOME" in read
    assert missing == set(), "add each to Variables in docs/commands.md, or to INTERNAL above"
