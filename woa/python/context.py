"""What all the work on one command's Pythons shares."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from woa.devices.choose import open_device
from woa.devices.device import Device
from woa.python.interpreter import Interpreter, short_version
from woa.store.pins import Pin, Pins
from woa.system.host import Host
from woa.system.progress import Reporter

if TYPE_CHECKING:
    from woa.store.store import Store

_OF_THE_HOSTS_PYTHON = ("PYTHON", "_PYTHON", "PIP_", "VIRTUAL_ENV", "__PYVENV_LAUNCHER__")


@dataclass(frozen=True)
class PythonContext:
    host: Host
    pins: Pins
    reporter: Reporter
    offline: bool = False
    require_pins: bool = False

    def store(self) -> "Store":
        from woa.store.store import Store

        return Store(
            self.host.home,
            offline=self.offline,
            require_pins=self.require_pins,
            reporter=self.reporter,
        )

    def open_device(self, name: str | None) -> Device:
        """The device, whose programs inherit none of the variables of this machine's Python."""
        environ = {
            variable: value
            for variable, value in self.host.environ.items()
            if not variable.upper().startswith(_OF_THE_HOSTS_PYTHON)
        }
        host = replace(self.host, environ=environ)
        return open_device(name, host, self.reporter, offline=self.offline)

    def bytecode_pin(self, interpreter: Interpreter) -> Pin | None:
        """The pin of a Python for this machine that has the interpreter's version.

        woa's own is not for a user's interpreter, as that user may be unable to download it.
        """
        if not isinstance(interpreter.source, Pin):
            return None
        layers = self.pins.layers
        last = next(index for index, layer in enumerate(layers) if interpreter.source in layer)
        version = short_version(interpreter.source.version)
        return Pins(layers[: last + 1]).get("bytecode-python", self.host.name, version)
