"""What lies beside a bundle, so that a machine with no Python and no network can start."""

import tempfile
from importlib.metadata import distribution
from pathlib import Path

from woa import __version__
from woa.engine.delivery.files import own_file
from woa.engine.session import Session
from woa.python.model import WheelhouseRequest
from woa.python.wheelhouse.fill import fill_wheelhouse
from woa.system.files import copy_file, walk
from woa.system.resources import BOOTSTRAP_SCRIPT, PACKAGE, PATCHES, TOOLCHAINS
from woa.wheels.writer import new_wheel

KIT_HOST = "windows-arm64"


def write_kit(session: Session, folder: Path) -> list[Path]:
    toolset, kit = session.toolset, folder / "woa-kit"
    installer = toolset.pins.find("python-installer", KIT_HOST)

    def put(source: Path, target: Path) -> None:
        with own_file(target, toolset.host.home, session.reporter) as new:
            copy_file(source, new)

    put(session.store.download(installer), kit / installer.file_name)
    with tempfile.TemporaryDirectory(dir=toolset.host.home.temp) as scratch:
        request = WheelhouseRequest(
            requirements=[own_wheel(Path(scratch))],
            python=".".join(installer.version.split(".")[:2]),
            out=kit / "wheels",
            offline=toolset.options.offline,
            logs=session.logs,
        )
        result = fill_wheelhouse(
            request, toolset.host, session.store, toolset.pins, session.reporter
        )
    result.raise_failures()
    put(BOOTSTRAP_SCRIPT, folder / BOOTSTRAP_SCRIPT.name)
    return [folder / BOOTSTRAP_SCRIPT.name, kit]


def own_wheel(folder: Path) -> Path:
    """The running woa, packed again: no index has it, and its source may not be at hand."""
    installed, info = distribution("woa"), f"woa-{__version__}.dist-info"
    places = {"woa": PACKAGE, "woa/_data/patches": PATCHES, "woa/_data/toolchains": TOOLCHAINS}
    members = {
        f"{prefix}/{path.relative_to(root).as_posix()}": path.read_bytes()
        for prefix, root in places.items()
        for path in walk(root)
        if "__pycache__" not in path.parts and path.is_file()
    }
    members[f"woa/_data/scripts/{BOOTSTRAP_SCRIPT.name}"] = BOOTSTRAP_SCRIPT.read_bytes()
    for name in ("METADATA", "WHEEL", "entry_points.txt"):
        members[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    path = folder / f"woa-{__version__}-py3-none-any.whl"
    with new_wheel(path, info) as wheel:
        for name, data in members.items():
            wheel.write(name, data)
    return path
