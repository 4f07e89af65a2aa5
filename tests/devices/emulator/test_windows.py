"""A program that needs a window, on an emulator that has no display."""

from pathlib import Path

import pytest

from tests.support.cli import woa

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("emulator")]
SOURCE = Path(__file__).with_name("window.c")


def test_it_does_not_pass_in_silence(tmp_path):
    late, linked = tmp_path / "late.exe", tmp_path / "linked.exe"
    woa("cc", "-std=gnu2x", SOURCE, "-o", late)
    woa("cc", "-std=gnu2x", "-DLINKED", SOURCE, "-o", linked)

    for program, way in ((late, "window"), (linked, "box")):
        said = woa("run", program, way, code=1, timeout=120).err
        assert f"{program.name} cannot create a window" in said and "exited with 0" in said
    for way in ("messages only", "unknown class"):
        assert "window" not in woa("run", linked, way).err
    woa("run", late, "window", env={"WOA_BACKTRACE": "0"})
