"""Where the emulator cannot be installed. The other tests install it, on their first run."""

import os
from dataclasses import replace

import pytest

from woa.devices.choose import open_device
from woa.errors import WoaError
from woa.store.apt import debian_mirror
from woa.system.host import this_host


def refusal(offline=False, **environ):
    host = replace(this_host(), environ={"PATH": os.defpath, **environ})
    with pytest.raises(WoaError) as caught:
        open_device("emulator", host, offline=offline).prepare()
    return f"{caught.value.message}\n{caught.value.fix}"


def test_all_that_is_missing_is_named_at_once(tmp_path):
    said = refusal(PATH=str(tmp_path), WOA_DEBIAN_KEYRING=str(tmp_path / "absent.gpg"))
    for missing in ("apt-get", "dpkg-deb", "absent.gpg", "WOA_DEBIAN_MIRROR"):
        assert missing in said


# As old as the keyring of Ubuntu 22.04.
OLD_KEYS = "/usr/share/keyrings/debian-archive-removed-keys.gpg"


def test_on_ubuntu_one_error_gives_both_settings_and_where_the_keys_are(tmp_path):
    (tmp_path / "sources.list").write_text(f"deb file:{tmp_path}/ubuntu jammy main\n")
    (tmp_path / "apt.conf").write_text(f'Dir::Etc "{tmp_path}";')
    ubuntu = {"APT_CONFIG": str(tmp_path / "apt.conf")}
    said = refusal(**ubuntu, WOA_DEBIAN_KEYRING=OLD_KEYS)
    for part in ("WOA_DEBIAN_MIRROR", "WOA_DEBIAN_KEYRING", "pool/main/d/debian-archive-keyring"):
        assert part in said
    assert "WOA_DEBIAN_KEYRING" not in refusal(**ubuntu)


@pytest.mark.slow
def test_keys_that_apt_finds_too_old_get_that_advice_too():
    said = refusal(WOA_DEBIAN_MIRROR=debian_mirror(os.environ), WOA_DEBIAN_KEYRING=OLD_KEYS)
    assert "cannot get the emulator" in said and "pool/main/d/debian-archive-keyring" in said


def test_offline_downloads_nothing():
    assert "--offline forbids" in refusal(offline=True)


def test_a_bad_idle_time_is_refused():
    assert "WOA_EMULATOR_IDLE is '5m'" in refusal(WOA_EMULATOR_IDLE="5m")


@pytest.mark.slow
@pytest.mark.parametrize("setting", [False, True])
def test_the_mirror_is_the_settings_or_else_apts_and_apts_hooks_do_not_run(setting, tmp_path):
    (tmp_path / "sources.list").write_text(
        f"deb file:{tmp_path}/vendor stable main\ndeb file:{tmp_path}/debian bookworm main\n"
    )
    (tmp_path / "apt.conf").write_text(
        f'Dir::Etc "{tmp_path}"; APT::Update::Pre-Invoke {{ "touch {tmp_path}/hook"; }};'
    )
    environ = {"WOA_DEBIAN_MIRROR": f"file:{tmp_path}/chosen"} if setting else {}
    said = refusal(APT_CONFIG=str(tmp_path / "apt.conf"), **environ)
    assert f"the emulator from file:{tmp_path}/{'chosen' if setting else 'debian'}" in said
    assert not (tmp_path / "hook").exists()
