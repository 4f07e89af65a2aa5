"""woa as a Windows program, under Wine: its wrappers are .exe files there."""

import pytest

from tests.support.cli import woa
from tests.support.rig.compilers import windows_zig
from tests.support.wine import windows_path, wine_woa
from woa.formats.pe import machine_of

pytestmark = pytest.mark.slow


@pytest.mark.extended
def test_the_windows_zig_compiles_and_links(shared_home, tmp_path):
    (tmp_path / "a&b 100%.c").write_text("#include <stdio.h>\nint main(void) { puts(WORDS); }\n")
    home = tmp_path / "woa home"
    (home / "cross").mkdir(parents=True)
    (home / "tools").symlink_to(windows_zig() / "tools")
    # The runtime is the same from any host, and zig's own driver does not start under Wine.
    woa("cc", "a&b 100%.c", '-DWORDS=""', "-o", "linux.exe", cwd=tmp_path)
    for sysroot in shared_home.glob("cross/sysroot*"):
        (home / "cross" / sysroot.name).symlink_to(sysroot)
    settings = {"env": {"WOA_HOME": windows_path(home)}, "cwd": tmp_path}

    wine_woa("cc", "a&b 100%.c", '-DWORDS="x ^%PATH% y"', "-lshlwapi", "-o", "a b.exe", **settings)
    failed = wine_woa("cc", "a&b 100%.c", "-DWORDS=0", "-lnothing", code=1, **settings)

    assert machine_of(tmp_path / "a b.exe") == "arm64"
    assert woa("run", tmp_path / "a b.exe").out.strip() == "x ^%PATH% y"
    assert "unable to find library -lnothing" in failed.err
