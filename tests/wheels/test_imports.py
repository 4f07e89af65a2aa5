import random
import zipfile

import pytest

from tests.support.wheelhouse import make_wheel
from woa.audit.wheel import audit_wheel
from woa.errors import UsageError
from woa.wheels.fix import fix_wheel
from woa.wheels.imports import with_optional_imports

ABSENT = [
    "import absent",
    "import absent.summary.v2 as v2  # a comment, é",
    "from absent.summary.v2 import scalar as scalar_v2",
    "from absent import (\n    one,\n    two,\n)",
    "from absent \\\n  import one",
]
OTHERS = [
    "import os",
    "text = '''\nimport absent\n\f'''",
    "def later():\n  import absent",
    "# import absent",
]


def run(source):
    names = {}
    exec(source, names)
    return names


def test_any_mix_of_imports_runs_and_nothing_else_changes():
    rng = random.Random(10)
    for _ in range(200):
        parts = rng.choices(ABSENT + OTHERS, k=5)
        newline, mark = rng.choice(["\n", "\r\n"]), rng.choice(["", "\ufeff"])
        source = (mark + "\n".join(parts) + rng.choice(["", "\n"])).replace("\n", newline).encode()

        guarded = with_optional_imports(source, ["absent"])

        expected = run("\n".join(part for part in parts if part in OTHERS))
        assert (run(guarded).keys(), run(guarded).get("text")) == (
            expected.keys(),
            expected.get("text"),
        )
        assert with_optional_imports(guarded, ["absent"]) == guarded


def test_a_package_that_is_there_is_still_imported_and_others_still_fail():
    assert "dumps" in run(with_optional_imports(b"from json import dumps\n", ["json"]))
    for source in (b"import absently\n", b"from .absent import x\n", b"import os, absent\n"):
        assert with_optional_imports(source, ["absent"]) == source


def test_only_the_named_modules_of_a_wheel_change(tmp_path):
    files = {"demo/a.py": "import absent\n", "demo/b.py": "import absent\n", "demo/c.py": "def"}
    wheel = make_wheel(tmp_path, "demo", files=files)
    optional = {"demo/a.py": ["absent"], "demo/b.py": [], "demo/gone.py": ["absent"]}

    fixed = fix_wheel(wheel, tmp_path / "out", optional_imports=optional).path

    with zipfile.ZipFile(fixed) as archive:
        assert archive.read("demo/a.py").startswith(b"try:\n")
        assert archive.read("demo/b.py") == b"import absent\n"
    assert audit_wheel(fixed) == []
    with pytest.raises(UsageError, match=r"demo/c\.py .* is not Python"):
        fix_wheel(wheel, tmp_path / "out", optional_imports={"demo/c.py": ["absent"]})
