"""Sources from pip's index, with real uv and an index on loopback."""

from pathlib import Path

import pytest

from tests.support.cli import woa, woa_here
from tests.support.wheelhouse import isolate_pip, make_sdist, make_wheel, serving
from woa.system.files import sha256_of, write_file


@pytest.fixture
def sdist(tmp_path, monkeypatch):
    """Its setup.py would leave a trace. The index asks for a password."""
    isolate_pip(monkeypatch)
    files = {"origin.txt": "index", "setup.py": f"open({str(tmp_path / 'ran')!r}, 'w')"}
    path = make_sdist(tmp_path / "index", "tiny-lib", files)
    make_sdist(tmp_path / "index", "tiny-lib", {"origin.txt": "later"}, "2.0")
    make_wheel(tmp_path / "index", "tiny-lib", "3.0")
    with serving(tmp_path / "index", monkeypatch, login="me:secret"):
        yield path


def recipe(folder, name, sha256):
    text = f'[sources.tiny]\narchive = "pypi:{name}"\nsha256 = "{sha256}"\n'
    write_file(folder / "project/woa.toml", f'{text}[build]\ncommands = [["true"]]\n')
    return folder / "project/woa.toml"


def origin(file, *options, **keywords):
    run = woa("bootstrap", file, "--json", *options, **keywords).json
    return Path(run["workspace"], "src/tiny/origin.txt").read_text()


def test_it_is_fetched_without_running_it_and_travels_in_a_bundle(sdist, tmp_path):
    file = recipe(tmp_path, sdist.name, sha256_of(sdist))
    assert origin(file) == "index"
    assert not (tmp_path / "ran").exists()

    woa("bundle", "create", file, "-o", tmp_path / "kit.7z", env={"WOA_HOME": tmp_path / "one"})
    other = {"WOA_HOME": tmp_path / "other"}
    assert woa("bootstrap", file, "--offline", "--json", env=other, code=1).error_id
    woa("bundle", "import", tmp_path / "kit.7z", env=other)
    assert origin(file, "--offline", env=other) == "index"


def test_a_mirror_serves_what_the_index_lacks(sdist, tmp_path):
    mirrored = make_sdist(tmp_path / "mirror", "tiny-lib", {"origin.txt": "mirror"}, "4.0")
    file = recipe(tmp_path, mirrored.name, sha256_of(mirrored))
    assert origin(file, env={"WOA_MIRROR": mirrored.parent}) == "mirror"


@pytest.mark.parametrize(
    ("name", "code", "error"),
    [
        ("tiny_lib-2.0.tar.gz", 1, "wrong-hash"),
        ("tiny_lib-3.0.tar.gz", 1, "download-failed"),
        ("tiny_lib-4.0.tar.gz", 1, "download-failed"),
        ("tiny_lib", 2, "bad-recipe"),
        ("../tiny_lib-1.0.tar.gz", 2, "bad-recipe"),
        ("", 2, "bad-recipe"),
    ],
)
def test_another_file_is_refused(name, code, error, sdist, tmp_path):
    refused = woa_here("bootstrap", recipe(tmp_path, name, sha256_of(sdist)), "--json", code=code)
    assert refused.error_id == error
    assert "secret" not in refused.out + refused.err
