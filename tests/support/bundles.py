"""What a bundle takes from beyond the recipe's own tools and sources, as stand-ins."""

import hashlib
import io
import shutil
import tarfile
from importlib.metadata import requires

from packaging.requirements import Requirement

from tests.support.wheelhouse import make_wheel, write_index
from woa.system.files import sha256_of

OUTDATED = ("libcurl", "msys2-runtime", "gnupg")


def description(name, version="1-1", **fields):
    fields = {"NAME": [name], "VERSION": [version], **fields}
    return "".join(f"%{key}%\n" + "\n".join(lines) + "\n\n" for key, lines in fields.items())


def serve_msys2(upstreams):
    """A repository in pacman's format, and a base system that has some of it."""
    folder = upstreams.files / "msys/x86_64"
    folder.mkdir(parents=True)
    depends = {"git": ["sh", "perl", "libcurl=2-1"], "perl": ["libdb"], "zip": ["zlib>=1"]}
    names = ["zip", "unzip", "patch", "diffutils", "git", "perl", "libdb", "libcurl", "zlib", "vim"]
    names += ["msys2-runtime", "gnupg"]
    with tarfile.open(folder / "msys.db", "w:gz") as database:
        for name in names:
            version = "2-1" if name in OUTDATED else "1-1"
            file = f"{name}-{version}-x86_64.pkg.tar.zst"
            (folder / file).write_text(name)
            (folder / f"{file}.sig").write_text("signature")
            fields = {"FILENAME": [file], "SHA256SUM": [sha256_of(folder / file)]}
            fields |= {"DEPENDS": depends[name]} if name in depends else {}
            text = description(name, version, **fields).encode()
            entry = tarfile.TarInfo(f"{name}-{version}/desc")
            entry.size = len(text)
            database.addfile(entry, io.BytesIO(text))
    base = upstreams.archives["msys2", "windows-x64"]
    mirrors = f"## Primary\nServer = {upstreams.server.url('msys')}/$arch/\n"
    base["msys64/etc/pacman.d/mirrorlist.msys"] = mirrors.encode()
    installed = {"bash": {"PROVIDES": ["sh"]}, "zlib": {}} | {name: {} for name in OUTDATED}
    for name, fields in installed.items():
        base[f"msys64/var/lib/pacman/local/{name}-1-1/desc"] = description(name, **fields).encode()
    upstreams.write_pins()


def serve_kit(upstreams):
    installer = b"MZ stand-in"
    (upstreams.files / "python-3.11.9-arm64.exe").write_bytes(installer)
    with upstreams.pins.open("a") as pins:
        pins.write(
            '[[tool]]\nname = "python-installer"\nversion = "3.11.9"\nplatform = "windows-arm64"\n'
            f'urls = ["{upstreams.server.url("python-3.11.9-arm64.exe")}"]\nunpack = false\n'
            f'sha256 = "{hashlib.sha256(installer).hexdigest()}"\n'
        )
    for text in requires("woa"):
        wanted = Requirement(text)
        version = next((s.version for s in wanted.specifier if s.operator == ">="), "1.0")
        make_wheel(upstreams.files, wanted.name.replace(".", "-"), version)
    make_wheel(upstreams.files, "protobuf", "3.19.6")
    shutil.rmtree(upstreams.files / "simple")
    write_index(upstreams.files)
