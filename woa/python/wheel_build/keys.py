"""What woa does with each of cibuildwheel's settings. A key that is not here is refused."""

import re
from collections.abc import Callable
from typing import Any

from woa.python.wheel_build import values

# Each reader gives a list, so that a later value can add to an earlier one.
HONOURED: dict[str, Callable[[Any], list[Any]]] = {
    "build": values.words,
    "skip": values.words,
    "enable": values.words,
    "environment": values.assignments,
    "config-settings": values.config_settings,
    "build-frontend": values.frontend_arguments,
    "dependency-versions": values.dependency_versions,
    "before-all": values.items,
    "before-build": values.items,
    "repair-wheel-command": values.items,
    "audit-command": values.items,
    "audit-requires": values.requirements,
    "before-test": values.items,
    "test-command": values.items,
    "test-skip": values.words,
    "test-requires": values.requirements,
    "test-extras": values.names,
    "test-groups": values.names,
    "test-sources": values.paths,
    "test-environment": values.assignments,
}
# These are for other platforms, or cannot change a win_arm64 wheel or its tests.
WITHOUT_EFFECT = re.compile(
    r"linux|macos|android|ios|pyodide(-.*)?|(many|musl)linux-.*|container-engine|environment-pass"
    r"|xbuild-(tools|files)|test-runtime|archs|build-verbosity|free-threaded-support"
)
STRUCTURE = ("windows", "overrides", "select", "inherit")
# These choose among the builds, so no override applies to them.
SELECTORS = ("build", "skip", "test-skip", "enable")
WITHOUT_WINDOWS_VARIABLE = (*SELECTORS, "build-frontend")
DEFAULTS: dict[str, list[Any]] = {
    "build": ["*"],
    "repair-wheel-command": ["delvewheel repair -w {dest_dir} -v {wheel}"],
    "audit-command": ["abi3audit --strict --report {abi3_wheel}"],
    "audit-requires": ["abi3audit"],
}
