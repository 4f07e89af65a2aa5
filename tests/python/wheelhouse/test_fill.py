"""Resolving and gathering, with the real uv against an index on loopback."""

import shutil
import ssl
import sys

import pytest
import trustme

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.server import Fault, Proxy, Server
from tests.support.wheelhouse import (
    fill,
    isolate_pip,
    make_sdist,
    make_wheel,
    origins,
    sdist_giving,
    serving,
    write_index,
)
from woa.errors import WoaError
from woa.python.build.cross.tagging import is_cross_built
from woa.python.resolve.pip_settings import PipSettings
from woa.store.download import DownloadError, fetch
from woa.system.files import sha256_of

pytestmark = pytest.mark.slow
ARM = "cp314-cp314-win_arm64"


@pytest.fixture(autouse=True)
def own_pip(monkeypatch):
    isolate_pip(monkeypatch)


@pytest.fixture
def index(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "the wheels é"


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_markers_and_tags_are_the_targets(index, out, monkeypatch):
    needs = [
        "on-windows; sys_platform == 'win32' and os_name == 'nt'",
        "on-arm; platform_machine == 'ARM64' and python_version == '3.14'",
        "on-linux; sys_platform == 'linux'",
        "on-x64; platform_machine == 'AMD64'",
    ]
    make_wheel(index, "app", requires=needs)
    make_wheel(index, "on-windows")
    make_wheel(index, "on-windows", "2.0", python=">=3.15")
    for tag in (ARM, "py3-none-any", "cp314-cp314-win_amd64", "cp315-cp315-win_arm64"):
        make_wheel(index, "on-arm", tag=tag)
    make_wheel(index, "on-arm", "2.0", tag="cp314-cp314-win_amd64")
    with serving(index, monkeypatch):
        outcome = fill(out, "App")
    assert names(out) == [
        "app-1.0-py3-none-any.whl",
        f"on_arm-1.0-{ARM}.whl",
        "on_windows-1.0-py3-none-any.whl",
    ]
    assert [(wheel.origin, wheel.required_by) for wheel in outcome.wheels] == [
        ("downloaded", ()),
        ("downloaded", ("app",)),
        ("downloaded", ("app",)),
    ]
    # The server is gone: a full folder needs none.
    assert set(origins(fill(out, "app")).values()) == {"found"}


def test_a_wheel_given_by_path_installs_offline(tmp_path, index, out, monkeypatch):
    wheel = make_wheel(tmp_path / "my dist #1", "app", requires=["lib>=1"], tag=ARM)
    make_wheel(index, "app", "2.0")
    make_wheel(index, "lib", tag="cp39-abi3-win_arm64")
    with serving(index, monkeypatch):
        assert origins(fill(out, wheel)) == {"app 1.0": "found", "lib 1.0": "downloaded"}
    target = ["--platform=win_arm64", "--python-version=3.14", "--only-binary=:all:"]
    pip = [sys.executable, "-m", "pip", "install", "--no-index", *target]
    call(*pip, "--find-links", out, "--target", tmp_path / "site", "app")

    make_wheel(wheel.parent, "app", requires=["lib>=1"], tag=ARM, files={"app.py": "rebuilt = 1"})
    fill(out, wheel)
    assert (out / wheel.name).read_bytes() == wheel.read_bytes()


def test_local_wheels_win_over_newer_ones_and_over_builds(tmp_path, index, out, monkeypatch):
    links = tmp_path / "links, mine"
    make_wheel(links, "lib", "1.0", tag=ARM)
    make_sdist(links, "lib", {}, "1.5")
    make_wheel(index, "lib", "2.0")
    make_wheel(index, "app", requires=["lib"])
    with serving(index, monkeypatch):
        outcome = fill(out, "app", find_links=[links])
    assert origins(outcome) == {"app 1.0": "downloaded", "lib 1.0": "found"}
    assert (out / f"lib-1.0-{ARM}.whl").is_file()


def test_every_failure_is_reported_and_the_rest_is_kept(tmp_path, index, out, monkeypatch):
    needs = ["x64-only", "unknown", "good>=1", "too-old>=2", "broken", "opaque", "too-new"]
    make_wheel(index, "app", requires=["middle"])
    make_wheel(index, "middle", requires=needs)
    make_wheel(index, "x64-only", tag="cp314-cp314-win_amd64")
    make_wheel(index, "too-new", python=">=3.15")
    for name in ("good", "too-old"):
        make_wheel(index, name)
    script = "print('a.c:1:2: error: the cause'); raise SystemExit('error: what follows')"
    sdist_giving(index, make_wheel(tmp_path, "broken"), script)
    make_sdist(index, "opaque", {"PKG-INFO": None, "pyproject.toml": "[build-system"})
    with serving(index, monkeypatch):
        report = woa("wheelhouse", "app", "-o", out, "--json", code=1).json
    assert [name.split("-")[0] for name in names(out)] == ["app", "good", "middle"]
    failures = {failure["package"]: failure for failure in report["failures"]}
    assert set(failures) == {"x64-only", "unknown", "too-old", "broken", "opaque", "too-new"}
    assert all(item["required_by"] == ["middle"] and item["fix"] for item in failures.values())
    assert failures["broken"]["first_error"] == "a.c:1:2: error: the cause"
    assert "win_arm64" in failures["x64-only"]["first_error"]
    assert not report["ok"]


def test_a_failure_in_words(index, out, monkeypatch):
    make_wheel(index, "app", requires=["unknown"])
    with serving(index, monkeypatch):
        result = woa("wheelhouse", "app", "-o", out, code=1)
    assert "no wheel of unknown, required by app" in result.err
    assert "--drop unknown" in result.err
    assert "has 1 of 2 wheels" in result.out


def test_a_conflict_blames_no_package(index, out):
    make_wheel(index, "one", requires=["lib<2"])
    make_wheel(index, "two", requires=["lib>=2"])
    make_wheel(index, "lib", "1.0")
    make_wheel(index, "lib", "2.0")
    with pytest.raises(WoaError, match="two depend on lib>=2") as caught:
        fill(out, "one", "two", find_links=[index])
    assert "conflict" in caught.value.fix


def test_check_only_reports(tmp_path, index, out, monkeypatch):
    make_wheel(tmp_path / "links", "near")
    make_wheel(index, "app", requires=["near", "source-only"])
    make_sdist(index, "source-only", {})
    with serving(index, monkeypatch):
        arguments = ["-o", out, "--find-links", tmp_path / "links", "--check", "--json"]
        report = woa("wheelhouse", "app", *arguments, code=1).json
    actions = {gap["package"]: gap["action"] for gap in report["missing"]}
    assert actions == {"app": "download", "near": "copy", "source-only": "build"}
    assert not out.exists()
    assert fill(tmp_path / "links", "near", check=True).ok


def test_pure_source_needs_no_compiler_and_may_require_more_once_built(tmp_path, index, out):
    sdist_giving(index, make_wheel(tmp_path, "pure", requires=["late"]))
    make_wheel(index, "late")
    outcome = fill(out, "pure", find_links=[index], offline=True)
    assert origins(outcome) == {"late 1.0": "found", "pure 1.0": "cross-built"}
    assert not is_cross_built(out / "pure-1.0-py3-none-any.whl")


def test_a_rebuild_gets_its_source_from_any_index(tmp_path, index, out, monkeypatch):
    sdist_giving(index, make_wheel(out, "lib"))
    make_wheel(tmp_path / "extra", "lib", "0.1")
    write_index(tmp_path / "extra")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{tmp_path.as_uri()}/extra/simple")
    with serving(index, monkeypatch):
        assert origins(fill(out, "lib==1.0", from_source=["lib"])) == {"lib 1.0": "cross-built"}


def test_no_deps(index, out):
    make_wheel(index, "app", requires=["unknown"])
    outcome = fill(out, "app", find_links=[index], no_deps=True)
    assert outcome.ok
    assert origins(outcome) == {"app 1.0": "found"}


def test_offline_asks_no_server(index, out, monkeypatch):
    make_wheel(index, "app")
    with serving(index, monkeypatch) as server:
        (failure,) = fill(out, "app", offline=True).failures
    assert "--offline" in failure.fix
    assert not server.requests


def test_pips_file_gives_indexes_links_and_constraints(tmp_path, index, out, monkeypatch):
    make_wheel(index, "app", requires=["extra", "linked"])
    make_wheel(index, "extra", "1.0")
    for version in ("2.0", "3.0"):
        make_wheel(tmp_path / "extra", "extra", version)
    write_index(tmp_path / "extra")
    make_wheel(tmp_path / "links", "linked")
    (tmp_path / "cap.txt").write_text("extra<3\n")
    here = tmp_path.as_uri()
    (tmp_path / "pip.conf").write_text(
        f"[global]\nconstraint = {tmp_path}/cap.txt\nfind-links = {tmp_path}/links {tmp_path}/no\n"
        f"[install]\nextra-index-url =\n {here}/no\n {here}/extra/simple\n"
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    with serving(index, monkeypatch):
        assert list(origins(fill(out, "app"))) == ["app 1.0", "extra 2.0", "linked 1.0"]


@pytest.mark.parametrize("setting", ["PIP_CERT", "PIP_TRUSTED_HOST"])
def test_a_private_index_with_a_login(tmp_path, index, out, monkeypatch, setting):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv(setting, str(tmp_path / "ca.pem") if setting == "PIP_CERT" else "127.0.0.1")
    make_wheel(index, "app", requires=["unknown"])
    with serving(index, monkeypatch, tls=tls, login="me:hunter2"):
        result = woa("wheelhouse", "app", "-o", out, "--json", code=1)
    assert names(out) == ["app-1.0-py3-none-any.whl"]
    assert "hunter2" not in result.out + result.err


def test_pips_proxy(index, out, monkeypatch):
    make_wheel(index, "app")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    with serving(index, monkeypatch) as server, Proxy(server) as proxy:
        monkeypatch.setenv("PIP_PROXY", proxy.base)
        assert fill(out, "app").ok
    assert {it.headers["User-Agent"].split("/")[0] for it in proxy.requests} == {"uv", "woa"}


def test_a_download_through_pips_proxy_resumes(index, out, monkeypatch):
    wheel = make_wheel(index, "app")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    with Server(index) as server, Proxy(server) as proxy:
        server.faults.append(Fault(cut=100))
        connection = PipSettings({"proxy": proxy.base}).connection
        fetch([server.url(wheel.name)], out / wheel.name, sha256_of(wheel), connection=connection)
    assert (len(proxy.requests), server.ranges) == (2, [None, "bytes=100-"])


def test_only_the_host_that_pip_trusts_goes_unchecked(index, out):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    wheel = make_wheel(index, "app")
    with Server(index, tls=tls) as trusted, Server(index, tls=tls) as other:
        connection = PipSettings({"trusted-host": trusted.base.partition("//")[2]}).connection
        fetch([trusted.url(wheel.name)], out / "a.whl", connection=connection)
        trusted.always = Fault(status=302, headers={"Location": other.url(wheel.name)})
        with pytest.raises(DownloadError, match="certificate is not trusted"):
            fetch([trusted.url(wheel.name)], out / "b.whl", connection=connection)


@pytest.mark.parametrize("trusted", ["", "127.0.0.1"])
def test_a_download_with_the_wrong_hash_is_not_kept(tmp_path, index, out, monkeypatch, trusted):
    monkeypatch.setenv("PIP_TRUSTED_HOST", trusted)
    make_wheel(index, "app")
    with serving(index, monkeypatch):
        shutil.copy(make_wheel(tmp_path, "app", files={"other.py": ""}), index)
        (failure,) = fill(out, "app").failures
    assert "sha256" in failure.first_error
    assert not names(out)


def test_a_free_threaded_python_takes_its_own_wheels_from_an_index_or_a_folder(
    index, out, tmp_path, monkeypatch
):
    for abi in ("cp314", "cp314t"):
        make_wheel(index, "fast", requires=["plain"], tag=f"cp314-{abi}-win_arm64")
    make_wheel(index, "plain")
    with serving(index, monkeypatch):
        fill(out, "fast", python="3.14")
        (wheel, _) = fill(out, "fast", python="3.14t").wheels
    assert (wheel.path.name, wheel.origin) == ("fast-1.0-cp314-cp314t-win_arm64.whl", "downloaded")
    (out / "fast-1.0-cp314-cp314-win_arm64.whl").unlink()
    for wanted in ("fast", str(wheel.path)):
        copy = tmp_path / f"copy {len(wanted)}"
        fill(copy, wanted, python="3.14t", find_links=[out], offline=True).raise_failures()
        assert names(copy) == names(out)
