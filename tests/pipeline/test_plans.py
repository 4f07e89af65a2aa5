"""Dry runs, which any machine can make for any other."""

import hashlib
import re
from dataclasses import asdict, replace

import pytest

from tests.support.cli import woa_here
from woa.builders.choose import load_project
from woa.migrations import m001_venv_key
from woa.system.host import named_host


def commands_in(report, stage):
    steps = next(entry["steps"] for entry in report["stages"] if entry["name"] == stage)
    nested = [command for step in steps for command in step.get("commands", [step])]
    return [command for command in nested if command["kind"] == "command"]


def test_the_whole_plan_for_an_arm_kit(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = woa_here("build", "tensorflow", "--dry-run", "--host", "windows-arm64").out

    for expected in (
        "bazel-4.2.1-windows-x86_64.zip",
        "zulu17.30.15-ca-jdk17.0.1-win_aarch64.zip",
        "LLVM-14.0.0-woa64.zip\n#   unpinned",
        "pythonarm64/3.10.11",
        r"$env:BAZEL_VC = 'C:\Program Files (x86)\Microsoft Visual Studio\2019\Community\VC'",
        "--cpu=x64_arm64_windows -c opt --copt=-w --host_copt=-w //src:bazel.exe",
        "91a69d3853e3812506efe48fe96949a4d062683a",
        r"venv\Scripts\python.exe configure.py",
        r"junction C:\woa\work\tensorflow\src\tensorflow\py_test_dir\tensorflow",
        "#   | build --compiler=clang-cl",
        "--config=win_arm64",
        "build_pip_package.exe C:/woa/work/tensorflow/packaged",
    ):
        assert expected in text
    assert not list(home.iterdir()) and not list(tmp_path.iterdir())


REMEDIES = (
    "needs Developer Mode",
    "needs the Windows SDK 10.0.19041.0",
    "$env:BAZEL_WINSDK_FULL_VERSION = '10.0.19041.0'",
    "vcvarsall.bat x86_arm64 10.0.19041.0",
    "#   | build --copt=/clang:-g0",
    "--no-deps 'tensorboard>=2.7,<2.8'",
    "letting tensorflow/python/summary/summary.py be imported without tensorboard",
    "ragged-np-object.patch",
    "--linkopt=/LIBPATH:C:/woa/work/tensorflow/venv/libs",
    "--host_linkopt=/LIBPATH:C:/woa/work/tensorflow/venv/libs",
    "needs msvcp140.dll, msvcp140_1.dll for arm64",
    "check that it runs",
    "pacman-key --init",
    "pacman.exe -Syuu",
    "needs to reach https://storage.googleapis.com/mirror.tensorflow.org/",
    "needs to reach https://github.com/",
)


def test_the_plan_shows_what_a_stock_machine_needs():
    arguments = ("tensorflow", "--dry-run", "--host", "windows-arm64")
    text = woa_here("build", *arguments).out
    assert [remedy for remedy in REMEDIES if remedy not in text] == []
    assert "'portpicker>=1.3.1' 'dill>=0.2.9' 'tblib>=1.4.0'" in woa_here("test", *arguments).out


def test_a_recipe_that_extends_it_can_turn_each_remedy_off(tmp_path):
    (tmp_path / "woa.toml").write_text(
        'extends = "tensorflow"\nneeds = { symlinks = false, runtime-dlls = [] }\n'
        'env.BAZEL_WINSDK_FULL_VERSION = ""\ntools.msys2.packages = []\n'
        'sources.tensorflow = { downloads = [], patches = ["tensorflow/windows-arm64.toml"] }\n'
        "python.optional = []\ntest.requirements = []\n"
        'bazel = { rc = "", flags = [], probe = false }\n'
        'wheel.optional-imports."tensorflow/python/summary/summary.py" = []\n'
    )
    text = woa_here("test", tmp_path, "--dry-run", "--host", "windows-arm64").out
    assert [remedy for remedy in (*REMEDIES, "LIBPATH", "portpicker") if remedy in text] == []


def test_build_and_test_give_bazel_the_same_settings(tmp_path):
    """Bazel would otherwise discard its analysis between the two."""
    (tmp_path / "woa.toml").write_text(
        'extends = "tensorflow"\n'
        'test.flags = ["{inherited}", "--test_env", "A=-k", "--test_arg=-v", "--test_output=all"]\n'
    )
    report = woa_here("test", tmp_path, "--dry-run", "--host", "windows-arm64", "--json").json
    settings = ["--test_env=WOA_WHEEL_SHA256", "--test_timeout=300,450,1200,3600"]
    settings += ["--test_env", "A=-k", "--test_arg=-v", "--config=win_arm64"]
    build, test = (commands_in(report, stage)[-1]["argv"] for stage in ("build", "test"))
    for argv in (build, test):
        assert argv[argv.index(settings[0]) :][: len(settings)] == settings
    assert "--test_output=all" in test and "--test_output=all" not in build


def test_bazel_reads_nothing_where_woa_is_installed():
    """That may be below a name outside ASCII, which Bazel on Windows cannot open."""
    text = woa_here("bootstrap", "sample", "--dry-run", "--host", "windows-x64").out
    overrides = re.findall(r"--override_repository=(\w+)=(.*)", text)
    assert ("rules_cc", "C:/woa/work/sample/stub-rules/rules_cc") in overrides
    assert all(folder.startswith("C:/woa/work/") for _, folder in overrides)
    assert r"C:\woa\work\sample\stub-rules\rules_cc\cc\defs.bzl" in text


def test_the_venv_that_the_first_release_made_is_kept():
    """Its record holds a digest of this text."""
    python = load_project("tensorflow", named_host("windows-arm64")).recipe.python
    assert (
        hashlib.sha256(m001_venv_key.text_of(asdict(python)).encode()).hexdigest()[:16]
        == "bbd9e573e0d5afd1"
    )


def test_the_x64_half():
    report = woa_here(
        "bootstrap", "tensorflow", "--dry-run", "--host", "windows-x64", "--json"
    ).json

    names = [stage["name"] for stage in report["stages"]]
    assert names == ["preflight", "tools", "sources", "patch", "bazel"]
    assert report["left"] == ["python", "configure"]
    env = commands_in(report, "bazel")[0]["env"]
    assert env["BAZEL_SH"].endswith(r"\usr\bin\bash.exe") and "BAZEL_LLVM" not in env
    assert env["BAZEL_WINSDK_FULL_VERSION"] == "10.0.19041.0"
    assert "/" not in env["PATH"] + env["JAVA_HOME"] + env["BAZEL_VC"]


def test_users_text_stays_one_argument():
    flag = "--copt=-DNAME='a b' {tree} $x"
    arguments = ("--dry-run", "--host", "windows-arm64", "--source", r"D:\my tree")

    build = commands_in(
        woa_here("build", "tensorflow", *arguments, "--json", "--", flag).json, "build"
    )[-1]
    text = woa_here("build", "tensorflow", *arguments, "--", flag).out

    assert flag in build["argv"] and build["cwd"] == r"D:\my tree"
    assert "'--copt=-DNAME=''a b'' {tree} $x'" in text and r"cd 'D:\my tree'" in text


def test_passwords_stay_out_of_a_plan():
    cache = ("--remote-cache", "https://me:hunter2@cache.example.org")
    for style in ([], ["--json"]):
        result = woa_here(
            "build", "tensorflow", "--dry-run", "--host=windows-arm64", *cache, *style
        )
        assert "***@cache.example.org" in result.out and "hunter2" not in result.out


@pytest.mark.parametrize("host", ["linux-x64", "windows-x64"])
def test_tensorflow_is_refused_off_the_device(host):
    result = woa_here("build", "tensorflow", "--dry-run", "--host", host, "--json", code=1)
    assert "runs the ARM64 programs" in result.json["error"]["message"]
    assert "woa bundle create tensorflow" in result.json["error"]["fix"]


@pytest.mark.parametrize(
    ("arguments", "error_id"),
    [
        (["sample", "--host", "windows-arm64"], "other-host"),
        (["sample", "--dry-run", "--host", "amiga"], "unknown-host"),
        (["sample", "--jobs", "0"], "bad-option"),
        (["sample", "--source", "no/such"], "not-a-folder"),
        (["sample", "--find-links", "no/such"], "not-a-folder"),
        (["sample", "--from", "nowhere"], "unknown-stage"),
        (["sampel"], "no-recipe"),
        (["--", "sample"], "no-recipe"),
    ],
)
def test_bad_usage(arguments, error_id, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert woa_here("build", "--json", *arguments, code=2).error_id == error_id


def test_a_misspelt_recipe_gets_the_nearest_name():
    assert "Did you mean 'sample'" in woa_here("build", "sampel", code=2).err


@pytest.mark.parametrize(("cores", "gib", "jobs"), [(8, 32, 8), (8, 8, 3), (8, 2, 1)])
def test_jobs_follow_cores_and_memory(cores, gib, jobs):
    host = replace(named_host("windows-arm64"), cores=cores, memory=gib << 30)
    assert load_project("tensorflow", host).hardware.jobs == jobs


def test_recipes_says_how_far_each_is_verified():
    listed = {recipe["name"]: recipe for recipe in woa_here("recipes", "--json").json["recipes"]}
    assert listed["tensorflow"]["hosts"] == ["windows-arm64"]
    assert "windows-x64" in listed["tensorflow"]["bootstrap_hosts"]
    assert all(recipe["verified"] and recipe["description"] for recipe in listed.values())
