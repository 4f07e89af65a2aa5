"""A password or a token that a run is given is in nothing that it prints or leaves."""

import pytest

from tests.support.cli import woa_here
from tests.support.wheelhouse import isolate_pip, make_wheel, sdist_giving, serving
from woa.system.files import sha256_of, walk

pytestmark = pytest.mark.slow

SECRET = "hunter2hunter2"
TELLS_ALL = "import os; print(dict(os.environ)); raise SystemExit(1)"
LOCK = """
lock-version = "1.0"
created-by = "test"
[[packages]]
name = "good"
version = "1.0"
wheels = [{url = "BASE/good-1.0-py3-none-any.whl", hashes.sha256 = "HASH"}]
[[packages]]
name = "gone"
version = "1.0"
wheels = [{url = "BASE/gone-1.0-py3-none-any.whl", hashes.sha256 = "HASH"}]
"""
FILES = {
    "variable": ("r.txt", "good\nbad\nunknown"),
    "index": ("r.txt", "--index-url BASE/simple/\ngood\nbad\nunknown"),
    "extra": ("r.txt", "-i BASE/none/\n--extra-index-url BASE/simple/\ngood\nbad\nunknown"),
    "address": ("r.txt", "bad @ BASE/bad-1.0.tar.gz"),
    "token": ("r.txt", f"bad @ BASE/bad-1.0.tar.gz?token={SECRET}"),
    "lock": ("pylock.toml", LOCK),
    "mistyped": ("r.txt", "--index BASE/simple/ BASE/simple/"),
}


@pytest.mark.parametrize("form", FILES)
def test_no_secret_is_printed_or_kept(tmp_path, home, monkeypatch, form):
    isolate_pip(monkeypatch)
    # The scratch folder stays, as after a kill.
    monkeypatch.setattr(
        "tempfile.TemporaryDirectory.cleanup", lambda self: self._finalizer.detach()
    )
    index, out, (name, text) = tmp_path / "index", tmp_path / "out", FILES[form]
    good = make_wheel(index, "good")
    sdist_giving(index, make_wheel(tmp_path, "bad"), TELLS_ALL)
    with serving(index, monkeypatch, login=f"me:{SECRET}") as server:
        if form != "variable":
            monkeypatch.setenv("PIP_INDEX_URL", server.url("none/"))
        base = server.base.replace("://", f"://me:{SECRET}@")
        (tmp_path / name).write_text(text.replace("BASE", base).replace("HASH", sha256_of(good)))
        result = woa_here("wheelhouse", "-r", tmp_path / name, "-o", out, "--json", code=None)
    assert result.code == (2 if form == "mistyped" else 1)
    assert (out / good.name).exists() == (form not in ("address", "token", "mistyped"))
    assert SECRET not in result.out + result.err
    written = [path for path in (*walk(home), *out.glob("*")) if path.is_file()]
    assert not [path for path in written if SECRET.encode() in path.read_bytes() + bytes(path)]
