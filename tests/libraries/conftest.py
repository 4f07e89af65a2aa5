import shutil
from pathlib import Path

import pytest

from tests.support.cli import woa
from tests.support.debian_sources import upstream_tarball


@pytest.fixture
def fetch(tmp_path, shared_home, monkeypatch):
    """Puts source packages' tarballs beside the recipes, which are in the current folder."""
    folder = shutil.copytree(Path(__file__).with_name("recipes"), tmp_path / "recipes")
    monkeypatch.chdir(folder)
    monkeypatch.delenv("WOA_DEVICE", raising=False)
    yield lambda *packages: [shutil.copy(upstream_tarball(name), folder) for name in packages]
    for recipe in folder.glob("*/woa.toml"):
        woa("clean", recipe)
