"""woa's reading of the settings, beside that of the real cibuildwheel."""

import json
import os
import random
import subprocess
import sys
import tomllib

import pytest

from tests.support.cache import cached, pip
from woa.python.model import parse_config_settings
from woa.python.wheel_build import keys, selection
from woa.python.wheel_build.cibuildwheel import Cibuildwheel
from woa.python.wheel_build.variables import evaluate

pytestmark = pytest.mark.slow
_BUILD = "cp314-win_arm64"
_ORACLE = f"""
import json, sys
from pathlib import Path
from cibuildwheel.options import CommandLineArguments, Options

for folder, env in json.load(sys.stdin):
    arguments = CommandLineArguments.defaults()
    arguments.package_dir = Path(folder)
    options = Options("windows", arguments, env)
    options.globals  # As its command does, before any override is active.
    it = options.build_options("{_BUILD}")
    print(json.dumps({{
        "before-all": it.before_all, "before-build": it.before_build, "before-test": it.before_test,
        "repair-wheel-command": it.repair_command, "test-command": it.test_command,
        "audit-command": " && ".join(it.audit_command), "audit-requires": it.audit_requires,
        "test-requires": it.test_requires, "test-sources": it.test_sources,
        "environment": it.environment.as_dictionary({{}}), "config-settings": it.config_settings,
        "test-environment": it.test_environment.as_dictionary({{}}),
        "build": it.build_selector.build_config.split(),
        "skip": it.build_selector.skip_config.split(),
        "test-skip": it.test_selector.skip_config.split(),
    }}))
"""
_COMMANDS = ("before-all", "before-build", "before-test", "repair-wheel-command", "test-command")
_LISTS = ("audit-requires", "test-requires", "test-sources", "build", "skip", "test-skip")
_TABLES = ("environment", "test-environment", "config-settings")
_KEYS = (*_COMMANDS, "audit-command", *_LISTS, *_TABLES)


@pytest.fixture(scope="module")
def cibuildwheel():
    name = f"cibuildwheel-4.4.0-{sys.implementation.cache_tag}"
    return cached(name, lambda it: pip("install", "--target", it, "cibuildwheel==4.4.0"))


def test_each_key_is_honoured_or_has_no_effect(cibuildwheel):
    resources = cibuildwheel / "cibuildwheel/resources"
    schema = json.loads((resources / "cibuildwheel.schema.json").read_bytes())
    defaults = tomllib.loads((resources / "defaults.toml").read_text())["tool"]["cibuildwheel"]
    names = {*schema["properties"], *defaults}
    assert names > set(keys.HONOURED)
    for name in names:
        kinds = (name in keys.HONOURED, keys.WITHOUT_EFFECT.fullmatch(name), name in keys.STRUCTURE)
        assert sum(map(bool, kinds)) == 1, name
    platforms = tomllib.loads((resources / "build-platforms.toml").read_text())
    builds = [it["identifier"] for it in platforms["windows"]["python_configurations"]]
    assert [it for it in builds if it.endswith("win_arm64")] == selection.CIBUILDWHEELS_BUILDS


def test_tables_overrides_variables_and_inheritance_give_the_same_values(cibuildwheel, tmp_path):
    cases = [_random_case(random.Random(seed), tmp_path / str(seed)) for seed in range(60)]
    real = subprocess.run(
        [sys.executable, "-c", _ORACLE],
        input=json.dumps(cases, default=str).encode(),
        env={**os.environ, "PYTHONPATH": str(cibuildwheel)},
        stdout=subprocess.PIPE,
        check=True,
    )
    for (folder, env), line in zip(cases, real.stdout.splitlines(), strict=True):
        table = Cibuildwheel.at(folder, folder, env)
        table.check(_BUILD)
        assert {key: _value(table, key) for key in _KEYS} == json.loads(line), (folder, env)


def _value(table, key):
    value = table.get(key, _BUILD)
    if key == "config-settings":
        return parse_config_settings(map("=".join, value))
    if key in _TABLES:
        return evaluate(value, {}, "")
    if key == "build":
        return value or ["*"]
    return value if key in _LISTS else " && ".join(value)


def _random_case(chance, folder):
    def word():
        return f"w{chance.randrange(100)}"

    def text(key):
        words = [f"{chance.choice('AB')}={word()}$A" if key in _TABLES else word() for _ in "12"]
        return " ".join(words[: chance.randrange(3)])

    def toml(key):
        other = f'{{{chance.choice("AB")} = "{word()} $B"}}' if key in _TABLES else [word(), word()]
        return chance.choice([repr(text(key)), str(other)])

    def rules(names):
        return {
            name: chance.choice(["none", "append", "prepend"]) for name in chance.sample(names, 8)
        }

    def as_text(rules):
        return "; ".join(f"{name}: {rule}".removesuffix(": append") for name, rule in rules.items())

    lines = []
    override = "[[tool.cibuildwheel.overrides]]\nselect = "
    for header in (
        *("[tool.cibuildwheel]", "[tool.cibuildwheel.windows]", "[tool.cibuildwheel.linux]"),
        *(f"{override}'{it}'" for it in ("cp31{3,4}-*", "*-win32", "*_arm64")),
    ):
        own = rules(_KEYS)
        as_table = [f"inherit.{name} = '{rule}'" for name, rule in own.items()]
        lines += [header, *chance.choice([as_table, [f"inherit = '{as_text(own)}'"]])]
        lines += [f"{key} = {toml(key)}" for key in chance.sample(_KEYS, 6)]
    folder.mkdir()
    (folder / "pyproject.toml").write_text("\n".join(lines))
    names = [key + system for key in _KEYS for system in ("", "-windows", "-linux")]
    env = {"CIBW_INHERIT": as_text(rules(names))}
    for name in chance.sample(names, 10):
        key = name.removesuffix("-windows").removesuffix("-linux")
        env[f"CIBW_{name.upper().replace('-', '_')}"] = text(key)
    return folder, env
