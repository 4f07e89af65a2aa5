"""Small packages, a package index on loopback, and a pip that is set up to use it."""

import io
import os
import sys
import tarfile
import tomllib
import zipfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.cache import cached
from tests.support.server import Server
from woa.python.build.choose import BuildTools
from woa.python.model import Provided, WheelhouseRequest
from woa.python.resolve.pip_settings import PipSettings
from woa.python.resolve.uv import Uv
from woa.python.wheel_context import WheelContext
from woa.python.wheelhouse.fill import fill_wheelhouse
from woa.python.wheelhouse.providing import build_into_folder
from woa.store.download import fetch
from woa.store.locations import last_name
from woa.store.pins import load_pins
from woa.store.store import Store
from woa.system.files import sha256_of, write_file
from woa.system.host import this_host
from woa.system.process import run
from woa.system.progress import SILENT
from woa.wheels.wheel import Wheel, record_hash, record_line

# A build backend that needs nothing installed: it runs build.py, then hands over a ready wheel.
_BACKEND = """
import glob, os, runpy, shutil

def build_wheel(folder, config_settings=None, metadata_directory=None):
    runpy.run_path("build.py")
    return os.path.basename(shutil.copy(glob.glob("*.whl")[0], folder))
"""
_PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
_MODULE = """
#include <Python.h>
int answer(void);
static PyObject *get(PyObject *self, PyObject *none) { return PyLong_FromLong(answer()); }
static PyMethodDef methods[] = {{"get", get, METH_NOARGS}, {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "NAME", NULL, -1, methods};
PyMODINIT_FUNC PyInit_NAME(void) { return PyModule_Create(&module); }
"""


def metadata(name, version, requires=(), python=None):
    lines = ["Metadata-Version: 2.2", f"Name: {name}", f"Version: {version}"]
    lines += [f"Requires-Python: {python}"] if python else []
    return "\n".join([*lines, *(f"Requires-Dist: {line}" for line in requires), ""])


def make_wheel(folder, name, version="1.0", requires=(), tag="py3-none-any", files=None, **more):
    stem = f"{name.replace('-', '_')}-{version}"
    pure = str(tag.endswith("any")).lower()
    members = {
        **(files or {f"{name.replace('-', '_')}.py": ""}),
        f"{stem}.dist-info/METADATA": metadata(name, version, requires, **more),
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: {pure}\nTag: {tag}\n",
    }
    members = {path: _bytes(data) for path, data in members.items()}
    rows = [record_line(path, record_hash([data]), len(data)) for path, data in members.items()]
    members[f"{stem}.dist-info/RECORD"] = b"".join(
        [*rows, record_line(f"{stem}.dist-info/RECORD", "", "")]
    )
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path := folder / f"{stem}-{tag}.whl", "w") as wheel:
        for member, data in members.items():
            wheel.writestr(member, data)
    return path


def make_sdist(folder, name, files, version="1.0", requires=()):
    """`files` may replace PKG-INFO, or remove it with None."""
    stem = f"{name.replace('-', '_')}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path := folder / f"{stem}.tar.gz", "w:gz") as archive:
        for member, data in ({"PKG-INFO": metadata(name, version, requires)} | files).items():
            if data is not None:
                entry = tarfile.TarInfo(f"{stem}/{member}")
                entry.size, entry.mtime = len(_bytes(data)), 1_700_000_000
                archive.addfile(entry, io.BytesIO(_bytes(data)))
    return path


def sdist_giving(folder, wheel, script="", **options):
    """A source archive whose build runs `script` and yields `wheel`."""
    name, version = wheel.name.split("-")[:2]
    files = {"pyproject.toml": _PYPROJECT, "backend.py": _BACKEND, "build.py": script}
    return make_sdist(folder, name, files | {wheel.name: wheel.read_bytes()}, version, **options)


def project_giving(folder, wheel, script="", project=""):
    """The same as a folder. `project` is more of its pyproject.toml."""
    files = {"pyproject.toml": _PYPROJECT + project, "backend.py": _BACKEND, "build.py": script}
    return write_project(folder, files | {wheel.name: wheel.read_bytes()})


def published_sdist(release):
    """A source archive from pip's index, such as "cffi==2.1.1". pip itself would build it."""

    def download(folder):
        (folder / "release.in").write_text(release)
        uv = Uv(PipSettings.read(), folder / "uv", [], offline=False)
        options = [
            "--no-deps",
            "--no-binary=:all:",
            "--format=pylock.toml",
            f"--python={sys.executable}",
        ]
        lock = run(uv.pip("compile", "release.in", *options, cwd=folder), capture=True).text
        sdist = tomllib.loads(lock)["packages"][0]["sdist"]
        path = folder / last_name(sdist["url"])
        fetch([sdist["url"]], path, sdist["hashes"]["sha256"], connection=uv.settings.connection)

    return next(cached(f"archive-{release.replace('==', '-')}", download).glob("*.tar.gz"))


def write_index(folder):
    """List the packages in `folder` as a simple index below it."""
    for path in [*folder.glob("*.whl"), *folder.glob("*.tar.gz")]:
        page = folder / "simple" / path.name.split("-")[0].replace("_", "-") / "index.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        link = f'href="../../{path.name}#sha256={sha256_of(path)}"'
        if path.suffix == ".whl":
            # Otherwise uv starts with a HEAD request, which the test server does not know.
            with Wheel(path) as wheel:
                Path(f"{path}.metadata").write_bytes(wheel.info("METADATA"))
            link += ' data-core-metadata="true"'
        with page.open("a") as file:
            file.write(f"<a {link}>{path.name}</a>\n")


def isolate_pip(monkeypatch):
    """pip reads no settings but those of the test, and has no index unless the test gives one."""
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")


@contextmanager
def serving(folder, monkeypatch, **options):
    write_index(folder)
    with Server(folder, **options) as server:
        login = f"://{server.login}@" if server.login else "://"
        monkeypatch.delenv("PIP_NO_INDEX", raising=False)
        monkeypatch.setenv("PIP_INDEX_URL", server.url("simple/").replace("://", login))
        yield server


def fill(out, *requirements, host=None, reporter=SILENT, **options):
    host = host or this_host()
    request = WheelhouseRequest(requirements=requirements, out=Path(out), **options)
    store = Store(host.home, offline=request.offline)
    return fill_wheelhouse(request, host, store, load_pins(), reporter)


def origins(outcome):
    return {f"{wheel.package} {wheel.version}": wheel.origin for wheel in outcome.wheels}


def _bytes(data):
    return data.encode() if isinstance(data, str) else data


def write_project(folder, files):
    for name, data in files.items():
        write_file(folder / name, data)
    return folder


def build(source, out, reporter=SILENT, **options):
    host, request = this_host(), WheelhouseRequest(out=Path(out), **options)
    context = WheelContext.open(
        request, host, Store(host.home), load_pins(), reporter, PipSettings.read()
    )
    return build_into_folder(BuildTools(context.with_out()), source)


def built(source, out, **options):
    """The path of the wheel, which must build."""
    result = build(source, out, **options)
    assert isinstance(result, Provided), (
        f"{result}\n{result.log and result.log.read_text()[-3000:]}"
    )
    return result.path


def unpack_all(folder):
    for wheel in folder.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder / "site")
    return folder / "site"


def extension_module(name, before=""):
    """The C of a module whose get() calls `int answer(void)`."""
    return before + _MODULE.replace("NAME", name)
