"""A real sshd on loopback that plays a Windows machine: its commands run in Wine's cmd.

with Sshd(tmp_path) as kit:  # ARM64 programs, in the emulator's Wine
    woa("run", "--device", kit.device, program, env=kit.env)

`kit.env` puts an ssh and an sftp on PATH that read this server's own configuration, keys and known
hosts, so the user's ~/.ssh is never read or written. `kit.home` is the remote user's home folder.
"""

import getpass
import os
import shlex
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from tests.support.cache import SHARED_HOME, call
from tests.support.wine import wine_environment
from woa.devices.emulator.wine import CMD, Wine
from woa.system.files import write_file
from woa.system.home import Home
from woa.system.progress import SILENT

_SERVER = """\
ListenAddress 127.0.0.1:{port}
HostKey "{folder}/host_key"
AuthorizedKeysFile "{folder}/user_key.pub"
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
DisableForwarding yes
SetEnv "HOME={folder}"
Subsystem sftp sftp
ForceCommand exec {shell}
"""
_CLIENT = """\
Host *
    IdentityFile "{folder}/user_key"
    IdentitiesOnly yes
    IdentityAgent none
    UserKnownHostsFile "{folder}/known_hosts"
    GlobalKnownHostsFile /dev/null
    StrictHostKeyChecking yes
    KexAlgorithms curve25519-sha256
"""
_SHELL = """\
#!/bin/sh
cd {home} || exit
if [ "$SSH_ORIGINAL_COMMAND" = sftp ]; then
    exec /usr/lib/openssh/sftp-server -e -l INFO 2>>../sftp.log
fi
{cmd} /c "$SSH_ORIGINAL_COMMAND" {pipe}
"""


class Sshd:
    """`machine` is "arm64", or "x64" for the host's Wine, in which Windows Python runs.

    `variables` are added to every command's environment. `pipe` is shell text to follow it.
    """

    def __init__(self, folder, machine="arm64", variables=None, pipe=""):
        self.folder = Path(folder) / "sshd"
        self.home = self.folder / "home folder"
        self.home.mkdir(parents=True)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.device = f"ssh://{getpass.getuser()}@127.0.0.1:{self.port}"
        self.env = {"PATH": f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        self._server = None
        self._keeper = None
        self._machine = machine
        self._cmd = _cmd(machine, variables or {})
        self._write_files(pipe)

    def __enter__(self):
        # Wine's services keep the streams of whatever starts them, which must not be a connection.
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if self._machine == "arm64":
            Wine(Home(SHARED_HOME), os.environ, SILENT).start()
        self._keeper = subprocess.Popen(self._cmd, stdin=subprocess.PIPE, **quiet)
        subprocess.run([*self._cmd, "/c", "exit"], check=True, **quiet)
        self.start()
        return self

    def __exit__(self, *details):
        self.stop()
        self._keeper.communicate(b"exit\r\n")

    def start(self):
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        log = self.folder / "sshd.log"
        argv = ["/usr/sbin/sshd", "-D", "-f", self.folder / "sshd_config", "-E", log]
        self._server = subprocess.Popen(argv, stdin=subprocess.DEVNULL)
        while True:
            assert self._server.poll() is None, log.read_text()
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.05)

    def stop(self):
        if self._server.poll() is None:
            self.drop_connections()
            self._server.terminate()
            self._server.wait()

    def drop_connections(self):
        """Cut every open connection, as a pulled cable would. New ones are still accepted."""
        for process in _connections(self._server.pid):
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)

    def bytes_received(self):
        """The size of each file that sftp has written so far, by the server's own log."""
        log = self.folder / "sftp.log"
        lines = log.read_text().splitlines() if log.exists() else []
        return [int(line.split()[-1]) for line in lines if line.startswith("close ")]

    def _write_files(self, pipe):
        folder, shell = self.folder, self.folder / "shell"
        for key in ("host_key", "user_key"):
            call("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
        host_key = (folder / "host_key.pub").read_text()
        write_file(folder / "known_hosts", f"[127.0.0.1]:{self.port} {host_key}")
        server = _SERVER.format(port=self.port, folder=folder, shell=shlex.quote(str(shell)))
        write_file(folder / "sshd_config", server)
        write_file(folder / "config", _CLIENT.format(folder=folder))
        home, cmd = shlex.quote(str(self.home)), shlex.join(self._cmd)
        write_file(shell, _SHELL.format(home=home, cmd=cmd, pipe=pipe), executable=True)
        for client in ("ssh", "sftp"):
            real = shlex.join([shutil.which(client, path=os.defpath), "-F", f"{folder}/config"])
            write_file(folder / "bin" / client, f'#!/bin/sh\nexec {real} "$@"\n', executable=True)


def _cmd(machine, variables):
    if machine == "x64":
        program, env = shutil.which("wine"), wine_environment()
    else:
        command = Wine(Home(SHARED_HOME), os.environ, SILENT).command()
        program, env = command.words[0], command.env
    settings = [f"{name}={value}" for name, value in {**env, **variables}.items()]
    return ["env", "-i", *settings, program, CMD]


def _connections(parent):
    """The server's own processes below `parent`, without the commands that they run."""
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            start, _, rest = status.read_text().rpartition(") ")
            if int(rest.split()[1]) == parent and "(sshd" in start:
                found += [int(status.parent.name), *_connections(int(status.parent.name))]
    return found
