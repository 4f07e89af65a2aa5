"""The shipped tensorflow recipe against stand-ins. This proves order and resume, not the build."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.support.cache import call
from tests.support.pe import pe_bytes
from tests.support.upstreams import (
    ARM_TAG,
    KERNEL,
    RAGGED,
    WHEEL,
    commit,
    git,
    numpy_wheel,
    tree_id,
)
from tests.support.visual_studio import SDK, lay_out_sdk, script
from tests.support.wheelhouse import make_wheel
from woa.python.build.cross.tagging import mark
from woa.python.target import PythonTarget
from woa.wheels.metadata import requirements_of

pytestmark = pytest.mark.slow
MSYS2 = ("bash", "pacman", "pacman", "pacman")
PROBE = ("probe", "run-probe", "analyse")


def redone(report):
    """Leaves out the stages that run every time."""
    done = [stage["name"] for stage in report["stages"] if stage["status"] == "done"]
    return [name for name in done if name not in ("preflight", "build", "zip-repair")]


def test_every_stage_in_order(upstreams):
    result = upstreams.woa("build")

    assert upstreams.called() == [
        *MSYS2,
        *("build-bazel", "shutdown", "venv", "build-numpy", "pip-install", "python-check"),
        *("pip-install", "pip-install", "pip-install", "configure.py", *PROBE, "build", "package"),
    ]
    tree = upstreams.tree
    assert git(tree, "rev-parse", "HEAD") == upstreams.parent
    assert tree_id(tree) == git(upstreams.tensorflow, "rev-parse", upstreams.arm_commit + "^{tree}")
    assert (tree / "py_test_dir/tensorflow").samefile(tree / "tensorflow")
    assert "py_test_dir" not in git(tree, "status", "--porcelain")
    assert "going on without zipper-large-files.patch" in result.err
    assert "rebuilt simple_console_for_windows.zip" in result.err
    assert ".h5 files" in result.err

    wheel = upstreams.folder / "dist" / WHEEL
    assert result.out == f"Built {wheel}\n"
    assert "tensorflow/tool.zip" not in zipfile.ZipFile(wheel).namelist()
    exec(zipfile.ZipFile(wheel).read("tensorflow/python/summary/summary.py"), {})
    requires = {r.name: str(r.specifier) for r in requirements_of(wheel)}
    assert requires == {"numpy": "<2,>=1.20", "protobuf": "<3.20,>=3.9.2", "six": ">=1.12.0"}
    manifest = json.loads(wheel.with_suffix(".manifest.json").read_text())
    assert manifest["sources"]["bazel"]["commit"] == upstreams.fork_commit
    assert manifest["tools"]["jdk"]["sha256"] in upstreams.pins.read_text()
    assert manifest["patches"]["tensorflow"][0]["id"] == upstreams.arm_commit
    assert any("//src:bazel.exe" in line for s in manifest["stages"] for line in s["commands"])


def test_each_program_gets_its_environment(upstreams):
    lay_out_sdk(upstreams.folder / "c", "10.0.26100.0")
    upstreams.woa("build")

    fork, numpy, build = (upstreams.calls(n)[0] for n in ("build-bazel", "build-numpy", "build"))
    assert "--cpu=x64_arm64_windows" in fork["args"]
    assert fork["env"]["BAZEL_VC"].endswith("2019/Community/VC")
    assert Path(fork["env"]["BAZEL_SH"]).is_file()
    assert Path(fork["env"]["JAVA_HOME"], "bin/javac.exe").is_file()
    distdir = next(word for word in fork["args"] if word.startswith("--distdir="))[10:]
    assert Path(distdir, "zulu17.30.15-ca-jdk17.0.1-win_aarch64.zip").is_file()
    assert numpy["env"]["VSCMD_ARG_TGT_ARCH"] == "arm64"
    assert "VSCMD_ARG_TGT_ARCH" not in build["env"] and "PYTHONPATH" not in build["env"]
    assert build["env"]["PATH"].split(":")[0] == str(Path(build["program"]).parent)
    assert build["env"] == upstreams.calls("package")[0]["env"]
    assert numpy["env"]["VCVARS_ARGUMENTS"] == f"x86_arm64 {SDK}"
    assert [call["env"]["BAZEL_WINSDK_FULL_VERSION"] for call in (fork, build)] == [SDK, SDK]
    for option in ("--linkopt=/LIBPATH:", "--host_linkopt=/LIBPATH:"):
        (folder,) = (word.removeprefix(option) for word in build["args"] if word.startswith(option))
        assert Path(folder, "python310.lib").is_file()


@pytest.mark.extended
def test_msys2_asks_no_keyserver_and_is_upgraded_before_it_gets_packages(upstreams):
    upstreams.use_host("x64", upstreams.home)
    upstreams.woa("bootstrap")

    (login,) = upstreams.calls("bash")
    assert Path(login["cwd"], "etc/pacman.d/gnupg").is_dir()
    assert login["args"][-1].startswith("pacman-key --init && pacman-key --populate msys2")
    assert [call["args"][0] for call in upstreams.calls("pacman")] == ["-Syuu", "-Syuu", "-S"]


@pytest.mark.parametrize(("installed", "code"), [(SDK, 0), ("10.0.22621.0", 1)])
@pytest.mark.extended
def test_the_run_goes_on_if_the_installer_adds_the_sdk_that_was_planned(upstreams, installed, code):
    drive, download = upstreams.folder / "c", upstreams.folder / "download"
    shutil.rmtree(drive / "Program Files (x86)/Windows Kits")
    lay_out_sdk(drive, "10.0.26100.0")
    lay_out_sdk(download, installed)
    installer = drive / "Windows/System32/WindowsPowerShell/v1.0/powershell.exe"
    script(installer, f"cp -r '{download}'/* '{drive}'")
    upstreams.use_host("x64", upstreams.home)

    result = upstreams.woa("bootstrap", "--install-visual-studio", code=code)

    if code:
        assert "continue with: woa bootstrap" in result.err and not upstreams.called()
        upstreams.woa("bootstrap")
    assert upstreams.calls("build-bazel")[0]["env"]["BAZEL_WINSDK_FULL_VERSION"] == installed


def test_a_probe_that_cannot_run_stops_the_build_before_it_starts(upstreams):
    failing(upstreams, "run-probe")
    error = upstreams.woa("build", "--json", code=1).json["error"]
    assert "probe.exe" in error["message"] and "Redistributable for arm64" in error["fix"]
    assert upstreams.called()[-1] == "run-probe"


@pytest.mark.extended
def test_tensorboard_and_our_patch_join_a_workspace_that_was_made_without_them(upstreams):
    upstreams.write_recipe("python.optional = []")
    upstreams.woa("bootstrap")
    assert "np.object" in (upstreams.tree / RAGGED).read_text()
    upstreams.write_recipe(later_patches=True)

    mend = failing(upstreams, "tensorboard")
    assert "going on without tensorboard" in upstreams.woa("bootstrap", "--offline").err
    assert upstreams.called() == ["pip-install", "configure.py"]
    assert upstreams.woa("bootstrap", "--json", code=1).json["error"]["stage"] == "python"
    mend()
    upstreams.woa("bootstrap")

    (install,) = upstreams.calls()
    assert install["args"][-2:] == ["--no-deps", "tensorboard>=2.7,<2.8"]
    assert "np.object" not in (upstreams.tree / RAGGED).read_text()
    assert "neon" in (upstreams.tree / "tensorflow/kernel.cc").read_text()


def test_a_second_run_only_asks_bazel(upstreams):
    upstreams.woa("build")
    upstreams.server.stop()
    shutil.rmtree(upstreams.folder / "git")
    upstreams.host.environ["PATH"] += ":/another/shell"

    assert redone(upstreams.woa("build", "--json").json) == []
    assert upstreams.called() == ["build"]
    upstreams.woa("build", "--jobs", "3")
    assert upstreams.called() == ["build"] and "--jobs=3" in upstreams.calls()[0]["args"]


def moved(path):
    path.rename(path.with_name("away"))
    return lambda: path.with_name("away").rename(path)


def rewritten(path, content):
    before = path.read_bytes()
    path.write_bytes(content)
    return lambda: path.write_bytes(before)


def failing(upstreams, name):
    (upstreams.folder / "fail" / name).touch()
    return (upstreams.folder / "fail" / name).unlink


def conflicting_patch(upstreams):
    patch = "--- a/WORKSPACE\n+++ b/WORKSPACE\n@@ -1 +1 @@\n-not there\n+new\n"
    (upstreams.folder / "bad.patch").write_text(patch)
    upstreams.write_recipe('sources.bazel.patches = ["bad.patch"]')
    return upstreams.write_recipe


def with_setting(upstreams, setting):
    upstreams.write_recipe(setting)
    return upstreams.write_recipe


BREAKAGES = {
    "preflight": lambda u: moved(next(u.folder.glob("c/**/HostX64/arm64"))),
    "tools": lambda u: moved(next(u.files.glob("zulu*"))),
    "sources": lambda u: moved(u.bazel),
    "patch": conflicting_patch,
    "bazel": lambda u: rewritten(u.made / "bazel.exe", u.windows_program("bazel", "x64")),
    "python": lambda u: failing(u, "build-numpy"),
    "configure": lambda u: failing(u, "configure.py"),
    "build": lambda u: failing(u, "build"),
    "zip-repair": lambda u: with_setting(u, 'package.zip = "bazel-bin/none.zip"'),
    "package": lambda u: failing(u, "package"),
    "wheel-fix": lambda u: with_setting(u, 'wheel.platform = "win_amd64"'),
    "audit": lambda u: rewritten(u.made / "_pywrap.pyd", pe_bytes(imports=["nowhere.dll"])),
}


@pytest.mark.parametrize("stage", BREAKAGES)
@pytest.mark.extended
def test_fails_and_resumes_at(upstreams, stage):
    mend = BREAKAGES[stage](upstreams)
    failed = upstreams.woa("build", "--json", code=1)
    error = failed.json["error"]
    assert (error["stage"], failed.json["stages"][-1]["status"]) == (stage, "failed")
    assert Path(error["log"]).stat().st_size
    assert failed.err.endswith(f"log: {error['log']}\n  continue with: {error['continue']}\n")
    assert not (upstreams.folder / "dist").exists()
    status = upstreams.run("status", upstreams.recipe, "--json").json
    assert {s["name"]: s["status"] for s in status["stages"]}[stage] == "failed"

    mend()
    # A binary that cannot load is mended by building and packaging it again.
    first = {"preflight": "tools", **dict.fromkeys(("build", "zip-repair", "audit"), "package")}
    assert redone(upstreams.woa("build", "--json").json)[0] == first.get(stage, stage)
    assert (upstreams.folder / "dist" / WHEEL).is_file()


def test_a_failure_ends_with_the_first_real_error(upstreams):
    failing(upstreams, "build")
    lines = upstreams.woa("build", "--from", "tools", "--", "-s", code=1).err.splitlines()

    assert lines[-4].startswith("error: the build stage failed")
    assert lines[-3] == "  first error: widget.cc(7,1): error: build is broken"
    assert "build is broken" in Path(lines[-2].removeprefix("  log: ")).read_text()
    assert lines[-1].endswith(f"woa build {upstreams.recipe} --pins {upstreams.pins} '--' -s")


@pytest.mark.extended
def test_a_change_redoes_just_what_depends_on_it(upstreams):
    upstreams.woa("build")

    upstreams.archives["llvm", "windows-arm64"]["NEWS"] = b"rebuilt"
    upstreams.write_pins()
    upstreams.woa("build")
    assert upstreams.called() == ["configure.py", *PROBE, "build", "package"]

    upstreams.woa("build", "--", "--copt=-DX")
    assert upstreams.called() == [*PROBE, "build"]

    patch = "--- /dev/null\n+++ b/NOTE\n@@ -0,0 +1 @@\n+one\n"
    upstreams.write_recipe('sources.bazel.patches = ["fork.patch"]')
    for text in (patch, patch.replace("one", "two")):
        (upstreams.folder / "fork.patch").write_text(text)
        upstreams.woa("build", "--", "--copt=-DX")
        assert upstreams.called() == ["build-bazel", "shutdown", "build"]
    assert (upstreams.workspace / "src/bazel/NOTE").read_text() == "two\n"

    upstreams.write_recipe('sources.bazel.patches = ["fork.patch"]\nwheel.require = ["six<9"]')
    report = upstreams.woa("build", "--json", "--", "--copt=-DX").json
    assert redone(report) == ["wheel-fix", "audit"]


def test_an_edit_reaches_the_wheel_and_a_lost_output_comes_back(upstreams):
    upstreams.woa("build")
    (upstreams.tree / "tensorflow/__init__.py").write_text("VERSION = 2\n")
    git(upstreams.tree, "checkout", "tensorflow/kernel.cc")
    (upstreams.workspace / "bin/bazel.exe").unlink()

    upstreams.woa("build", "-o", "other")

    assert "build-bazel" not in upstreams.called()
    assert "neon" in (upstreams.tree / "tensorflow/kernel.cc").read_text()
    wheel = zipfile.ZipFile(upstreams.folder / "other" / WHEEL)
    assert wheel.read("tensorflow/__init__.py") == b"VERSION = 2\n"


@pytest.mark.extended
def test_an_edit_of_bazels_own_source_builds_it_again(upstreams):
    report = upstreams.woa("build", "--json").json
    Path(report["workspace"], "src/bazel/mine.txt").write_text("an edit")
    assert "bazel" in redone(upstreams.woa("build", "--json").json)
    assert upstreams.called().count("build-bazel") == 1


@pytest.mark.extended
def test_from_redoes_a_stage_and_keeps_the_branchs_commit(upstreams):
    upstreams.woa("build")
    commit(upstreams.bazel, {"newer": ""})

    upstreams.woa("build", "--from", "package")
    assert upstreams.called() == ["package"]
    upstreams.woa("bootstrap", "--from", "sources")
    assert "build-bazel" in upstreams.called()
    assert git(upstreams.workspace / "src/bazel", "rev-parse", "HEAD") == upstreams.fork_commit
    assert "Did you mean 'package'" in upstreams.woa("build", "--from", "pakage", code=2).err


def test_an_x64_host_builds_bazel_and_hands_over(upstreams):
    upstreams.use_host("x64", upstreams.home)

    refusal = upstreams.woa("build", code=1)
    assert "only Bazel can be cross-built" in refusal.err and "woa bootstrap" in refusal.err
    assert not upstreams.home.exists()

    result = upstreams.woa("bootstrap")
    assert upstreams.called() == [*MSYS2, "build-bazel", "shutdown"]
    assert upstreams.calls("build-bazel")[0]["env"]["BAZEL_WINSDK_FULL_VERSION"] == SDK
    assert "woa bundle create" in result.out
    assert not upstreams.tree.exists()
    assert not any("LLVM" in request.path for request in upstreams.server.requests)


def test_git_is_fetched_if_missing(upstreams):
    upstreams.host.environ["PATH"] = "/nowhere"
    upstreams.woa("bootstrap")
    assert any("MinGit" in request.path for request in upstreams.server.requests)
    assert "neon" in (upstreams.tree / "tensorflow/kernel.cc").read_text()


def test_a_branch_that_is_not_the_fork_is_refused(upstreams):
    commit(upstreams.bazel, {"tools/cpp/BUILD.windows.tpl": "stock"})
    assert "x64_arm64_windows|clang-cl" in upstreams.woa("bootstrap", code=1).err
    assert "build-bazel" not in upstreams.called()


def test_wheels_of_the_users_are_taken_and_their_requirements_kept(upstreams):
    links = upstreams.folder / "links"
    numpy_wheel(links)
    make_wheel(links, "grpcio", tag=ARM_TAG)
    make_wheel(links, "h5py", tag="cp310-cp310-win_amd64")

    upstreams.woa("build", "--find-links", links)

    assert "build-numpy" not in upstreams.called()
    names = {r.name for r in requirements_of(upstreams.folder / "dist" / WHEEL)}
    assert names == {"grpcio", "tb-nightly", "numpy", "protobuf", "six"}


@pytest.mark.extended
def test_a_cross_built_numpy_that_fails_its_check_is_built_natively(upstreams):
    links = upstreams.folder / "links"
    links.mkdir()
    broken = numpy_wheel(upstreams.folder / "raw", broken="")
    mark(broken, PythonTarget.parse("3.10", "win_arm64"), links)

    result = upstreams.woa("bootstrap", "--find-links", links)

    assert "building numpy on this machine instead" in result.err
    assert [name for name in upstreams.called() if name in ("python-check", "build-numpy")] == [
        *("python-check", "build-numpy", "python-check")
    ]


def users_checkout(upstreams, files):
    tree = upstreams.folder / "mine"
    call("git", "clone", "-q", upstreams.tensorflow, tree)
    git(tree, "checkout", "-q", upstreams.parent)
    for name, text in files.items():
        (tree / name).write_bytes(text.encode())
    return tree


def test_source_gets_the_patch_three_way_and_survives_clean(upstreams):
    # Inside the hunk's context, where a plain patch would not fit.
    edited = KERNEL.replace("line 13\n", "mine\n")
    tree = users_checkout(upstreams, {"tensorflow/kernel.cc": edited})
    index = (tree / ".git/index").read_bytes()

    upstreams.woa("build", "--source", tree)
    upstreams.woa("build", "--source", tree, "--from", "patch")
    cleaned = upstreams.run("clean", upstreams.recipe, "--json").json

    assert (tree / "tensorflow/kernel.cc").read_text() == edited.replace("line 15\n", "neon\n")
    assert (tree / ".git/index").read_bytes() == index
    assert (tree / "tensorflow/__init__.py").is_file()
    assert cleaned["freed_bytes"] > 0 and not list(upstreams.home.glob("work/*"))


@pytest.mark.parametrize("mended", [False, True])
@pytest.mark.extended
def test_source_gets_our_patch_unless_it_has_no_need_of_it(upstreams, mended):
    original = (upstreams.tensorflow / RAGGED).read_text()
    text = "# Mine.\n" + original.replace("np.object", "np.object_" if mended else "np.object")
    tree = users_checkout(upstreams, {RAGGED: text})
    upstreams.write_recipe(later_patches=True)

    upstreams.woa("bootstrap", "--source", tree)

    assert (tree / RAGGED).read_text() == text.replace("np.object ", "object ")
    assert "neon" in (tree / "tensorflow/kernel.cc").read_text()


@pytest.mark.parametrize(
    ("kernel", "advice"),
    [
        (KERNEL.replace("line 15", "avx"), "merge it by hand"),
        (KERNEL.replace("\n", "\r\n"), "CRLF"),
    ],
)
def test_source_with_conflicts_is_left_as_it_was(upstreams, kernel, advice):
    tree = users_checkout(upstreams, {"tensorflow/kernel.cc": kernel, ".bazelrc": "mine\n"})
    before = tree_id(tree)

    error = upstreams.woa("bootstrap", "--source", tree, "--json", code=1).json["error"]

    assert "tensorflow/kernel.cc" in error["message"] and ".bazelrc" in error["message"]
    assert advice in error["fix"]
    assert tree_id(tree) == before


def test_clean_keeps_a_checkout_that_holds_edits(upstreams):
    upstreams.woa("build")
    tree = upstreams.tree
    (tree / "tensorflow/mine.cc").write_text("work\n")
    before = tree_id(tree)

    assert upstreams.run("clean", upstreams.recipe, "--json").json["kept"] == [str(tree)]

    assert tree_id(tree) == before
    assert [path.name for path in upstreams.workspace.glob("src/*")] == ["tensorflow"]
    assert not list(upstreams.home.glob("b/*"))
    upstreams.woa("build", "--offline")


@pytest.mark.extended
def test_a_new_commit_moves_the_checkout_and_keeps_edits(upstreams):
    upstreams.woa("bootstrap")
    (upstreams.tree / "tensorflow/__init__.py").write_text("mine\n")
    git(upstreams.tensorflow, "checkout", "-q", "-b", "other", upstreams.parent)
    newer = commit(upstreams.tensorflow, {"tensorflow/kernel.cc": "top\n" + KERNEL})
    upstreams.write_recipe(f'sources.tensorflow.commit = "{newer}"')

    upstreams.woa("bootstrap")

    kernel = (upstreams.tree / "tensorflow/kernel.cc").read_text()
    assert kernel == "top\n" + KERNEL.replace("line 15\n", "neon\n")
    assert (upstreams.tree / "tensorflow/__init__.py").read_text() == "mine\n"
