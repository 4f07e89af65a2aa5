"""What every device offers, on each that can be had here."""

import shutil

import pytest

from tests.support.probes import probes
from woa.devices.choose import open_device
from woa.devices.local import Local
from woa.errors import CommandError, WoaError
from woa.system.files import write_file
from woa.system.host import this_host

pytestmark = pytest.mark.slow


@pytest.fixture(params=["emulator", "kit", "local"])
def device(request, tmp_path):
    """A device, with a program for it in tmp_path/out that prints two lines and exits."""
    program = tmp_path / "out/bin ü/probe.exe"
    if request.param == "local":
        write_file(program, '#!/bin/sh\necho out; echo err >&2; exit "$2"\n', executable=True)
        return Local(this_host())
    request.getfixturevalue(request.param)
    program.parent.mkdir(parents=True)
    shutil.copy(probes() / "probe.exe", program)
    return open_device(None, this_host())


def test_a_program_is_sent_run_and_fetched_in_a_scratch_folder(device, tmp_path):
    lines = []
    with device.scratch() as folder:
        device.send(tmp_path / "out", folder)
        program = folder / "bin ü/probe.exe"
        assert device.execute([program, "exit", "0"], cwd=folder).text == "out\n"
        with pytest.raises(CommandError) as failure:
            device.execute([program, "exit", "7"], on_line=lines.append)
        device.fetch(folder, tmp_path / "back")
        device.fetch(program, tmp_path / "one")

    assert (failure.value.returncode, sorted(lines)) == (7, ["err", "out"])
    sent = (tmp_path / "out/bin ü/probe.exe").read_bytes()
    assert (
        (tmp_path / "back/bin ü/probe.exe").read_bytes() == (tmp_path / "one").read_bytes() == sent
    )
    with pytest.raises(WoaError):
        device.fetch(program, tmp_path / "gone")
