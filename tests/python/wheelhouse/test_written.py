import zipfile

import pytest

from tests.support.wheelhouse import make_wheel
from woa.errors import WoaError
from woa.python.build.delivery import is_woas, write_wheel
from woa.system.host import this_host


def test_only_a_wheel_that_is_as_woa_wrote_it_is_replaced(tmp_path):
    one, two = (make_wheel(tmp_path / it, "m", files={"m.py": it}) for it in ("one", "two"))
    home, target = this_host().home, tmp_path / "dist" / one.name
    write_wheel(home, one, target)
    write_wheel(home, two, target)
    assert target.read_bytes() == two.read_bytes() and is_woas(home, target)
    with zipfile.ZipFile(target, "a") as wheel:
        wheel.writestr("m-1.0.dist-info/signature", "the user's")
    (tmp_path / one.name).write_text("no wheel")
    for users in (target, one, tmp_path / one.name):
        before = users.read_bytes()
        with pytest.raises(WoaError) as refusal:
            write_wheel(home, two, users)
        assert refusal.value.id == "not-woas-file" and users.read_bytes() == before


def test_the_users_wheel_with_the_same_files_stays_the_users(tmp_path):
    ours, users = (make_wheel(tmp_path / it, "m") for it in ("ours", "dist"))
    write_wheel(this_host().home, ours, users)
    assert not is_woas(this_host().home, users)
