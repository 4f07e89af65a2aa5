"""The other guides' recipes print their guides' commands, and are nothing but data."""

import ast
import re
from dataclasses import replace

import pytest

from tests.support.cli import ROOT, woa_here
from woa.builders.bazel.command_line import build_command
from woa.builders.choose import load_project
from woa.errors import UsageError
from woa.recipes.load import built_in_names, load_recipe
from woa.system.host import named_host

PAGE = (ROOT / "docs/other-recipes.md").read_text()
PIP_PACKAGE = "//tensorflow/tools/pip_package:build_pip_package"
GUIDES = {
    "tensorflow-cuda11": [
        "-m venv",
        "numpy==1.18.5 six wheel",
        "--no-deps keras_applications==1.0.8 keras_preprocessing==1.1.2",
        "https://github.com/tensorflow/tensorflow at v2.3.0",
        "$env:TF_NEED_CUDA = 1",
        "$env:TF_CUDA_COMPUTE_CAPABILITIES = 7.5",
        "$env:CC_OPT_FLAGS = /arch:AVX2",
        "python.exe ./configure.py",
        "--config=opt --config=avx2_win --config=short_logs --config=cuda "
        "--define=no_tensorflow_py_deps=true --copt=-DTHRUST_IGNORE_CUB_VERSION_CHECK "
        f"--copt=-nvcc_options=disable-warnings -- {PIP_PACKAGE}",
        r"bazel-bin\tensorflow\tools\pip_package\build_pip_package.exe",
        "compute capability 7.5, which is typical",
        "with AVX2, which is typical",
    ],
    "tensorflow-cuda9": [
        "at v1.11.0",
        "bazel 0.16.1 must come from you",
        "$env:TF_CUDA_VERSION = 9.2",
        f"--config=opt --config=cuda --define=no_tensorflow_py_deps=true -- {PIP_PACKAGE}",
        "simple_console_for_windows.zip if it is empty",
        r"bazel-bin\tensorflow\tools\pip_package\build_pip_package.exe",
    ],
    "tensorflow-cmake": [
        r'"C:\Program Files (x86)\Microsoft Visual Studio 14.0\VC\vcvarsall.bat" amd64',
        "never got its build to work",
        "at v1.9.0",
        "cmake-eigen-mirror.patch",
        "\\tensorflow\\contrib\\cmake\\build\n",
        "cmake .. -G Visual Studio 14 2015 Win64 -T host=x64 -DCMAKE_BUILD_TYPE=Release "
        "-DSWIG_EXECUTABLE=<swig>/swig.exe -DPYTHON_EXECUTABLE=C:/",
        "-DPYTHON_LIBRARIES=<python>/libs/python36.lib -Dtensorflow_ENABLE_GPU=ON "
        "-Dtensorflow_CUDA_VERSION=9.2 -Dtensorflow_CUDNN_VERSION=7 -DCUDNN_HOME=<cudnn> "
        "-Dtensorflow_WIN_CPU_SIMD_OPTIONS=/arch:AVX\n",
        'add CudaVersion("5.0") to the list after #define TF_CUDA_CAPABILITIES',
        "MSBuild /p:Configuration=Release /fl /flp:verbosity=detailed "
        "tf_python_build_pip_package.vcxproj",
    ],
    "tensorflow-macos-cuda": [
        "export CUDA_HOME=/usr/local/cuda\n",
        "/configure\n",
        "only if you agree",
        "ln -sf /usr/local/cuda/lib/libcuda.dylib /usr/local/cuda/lib/libcuda.1.dylib",
        "add export DYLD_LIBRARY_PATH=/usr/local/cuda/lib to ",
        "external/bazel_tools/tools/genrule/genrule-setup.sh, and keep the files timestamp",
        f"-c opt --config=cuda --action_env=DYLD_LIBRARY_PATH=/usr/local/cuda/lib -- {PIP_PACKAGE}",
    ],
    "tensorflow-next": [
        "bazel-7.7.0-windows-arm64.exe",
        ".bazelversion names",
        "LLVM-21.1.8-woa64.exe",
        r"Microsoft Visual Studio\2022",
        "57d6a25b909392e1ea292fea4fce775f46639a5b",
        "--windows_enable_symlinks build",
        "--config=win_arm64_clang",
        "-- //tensorflow/tools/pip_package:wheel",
    ],
}


def plan_of(recipe, host, *more):
    """Without the quotes that the host's shell needs."""
    return woa_here("build", recipe, "--dry-run", "--host", host, *more).out.replace("'", "")


@pytest.mark.parametrize("name", GUIDES)
def test_a_dry_run_prints_the_guides_commands(name, home):
    plan = plan_of(name, load_recipe(name).target)
    assert [words for words in GUIDES[name] if words not in plan] == []
    assert not list(home.iterdir())


def test_stages_that_a_guide_does_not_need_are_absent():
    assert "bazel" not in plan_of("tensorflow-cmake", "windows-x64").lower()
    assert not {"bazel", "zip-repair"} & set(load_recipe("tensorflow-next").stages)


def test_each_recipe_is_on_the_page_and_says_that_it_never_ran():
    listed = {recipe["name"]: recipe for recipe in woa_here("recipes", "--json").json["recipes"]}
    for name in GUIDES:
        assert "never" in listed[name]["verified"] and f"`{name}`" in PAGE
    assert "it failed" in listed["tensorflow-cmake"]["warning"]
    assert re.match("Experimental.*grpcio", listed["tensorflow-next"]["warning"])


def test_the_pages_recipe_builds_linaros_later_branch_optimised(tmp_path):
    (example,) = re.findall(r'```toml\n(extends = "tensorflow"\n.*?)```', PAGE, re.DOTALL)
    (tmp_path / "woa.toml").write_text(example)

    plan = plan_of(tmp_path, "windows-arm64")

    assert "fetch https://github.com/everton1984/tensorflow at win_arm64v2" in plan
    assert "nsait-linaro/bazel at 4.2.1-win_arm64" in plan
    assert re.search(rf"--config=win_arm64 .*-c opt .*-- {PIP_PACKAGE}", plan)
    assert "fastbuild" not in plan and "91a69d38" not in plan


def test_each_recipe_on_the_page_loads(tmp_path):
    examples = re.findall(r"```toml\n(extends = .*?)```", PAGE, re.DOTALL)
    assert len(examples) > 1
    for example in examples:
        (tmp_path / "woa.toml").write_text(example)
        assert "== build" in plan_of(tmp_path, load_recipe(str(tmp_path)).target)


@pytest.mark.parametrize("name", built_in_names())
def test_a_recipe_under_another_name_has_the_same_plan(name):
    from woa.pipeline.plan import make_plan

    def steps(project):
        jobs = [job for jobs in make_plan(project, "build").stages.values() for job in jobs]
        text = str([step.describe() for job in jobs for step in job.steps])
        text = text.replace(project.workspace.output_base(project.recipe.main_source).name, "")
        if fork := project.recipe.bazel_from_source.source:
            text = text.replace(project.workspace.output_base(fork).name, "")
        return text.replace("another-name", name)

    project = load_project(name, named_host(load_recipe(name).target))
    assert steps(replace(project, recipe=replace(project.recipe, name="another-name"))) == steps(
        project
    )


def test_no_stage_branches_on_a_recipes_name():
    names = re.compile("|".join(built_in_names()), re.IGNORECASE)
    for folder in ("stages", "pipeline", "bazel"):
        for file in (ROOT / "woa" / folder).glob("*.py"):
            for node in ast.walk(ast.parse(file.read_text())):
                tests = [getattr(node, "test", None), getattr(node, "subject", None)]
                tests += [node] if isinstance(node, ast.Compare | ast.Subscript) else []
                for text in map(ast.unparse, filter(None, [*tests, *getattr(node, "ifs", ())])):
                    assert not names.search(text) and "recipe.name" not in text, (file, text)


@pytest.mark.parametrize(
    ("version", "known"),
    [
        ("0.4.2", set()),
        ("0.15.0", {"--repository_cache"}),
        ("0.16.1", {"--repository_cache", "--materialize_param_files"}),
        ("3.1.0", {"--bazelrc"}),
    ],
)
def test_an_old_bazel_gets_only_what_it_knows(version, known, tmp_path):
    """The releases that brought each option are from Bazel's CHANGELOG.md."""
    (tmp_path / "woa.toml").write_text(
        f'extends = "tensorflow-cuda9"\ntools.bazel.version = "{version}"\nbazel.flags = []'
    )
    words = build_command(load_project(str(tmp_path), named_host("windows-x64"))).words
    options = {word.partition("=")[0] for word in words if re.match(r"--\w", word)}
    always = {"--output_user_root", "--output_base", "--max_idle_secs"}
    assert options - {"--progress_report_interval"} == always | known
    assert "downloader" not in plan_of(tmp_path, "windows-x64", "--offline")


def test_what_an_old_bazel_cannot_do_is_refused(tmp_path):
    arguments = ("--dry-run", "--host", "macos-x64")
    refusal = woa_here("build", "tensorflow-macos-cuda", *arguments, "--disk-cache=/c", code=2)
    assert "needs Bazel 0.14 or later" in refusal.err
    (tmp_path / "woa.toml").write_text('extends = "tensorflow-macos-cuda"\nbazel.probe = true')
    assert "needs Bazel 0.18" in woa_here("build", tmp_path, *arguments, code=2).err


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('bazel.targets = ["//..."]', "both bazel.targets and build.commands"),
        ("build.commands = []", "bazel.targets is missing"),
        ("build.commands = [[]]", "empty command"),
        ('build.commands = ["make"]', r"build.commands\[0\] must be a list"),
        ('build.commands = [["{mkae}"]]', "'mkae'"),
        ('test.targets = ["//..."]', "test.targets needs bazel.targets"),
        ('edits.new.add = "x"', "edits.new.file is missing"),
        ('edits.compute-capabilities.add = "x"', "has no {}"),
        ('tools.swig.path = "{cudnn}/x"', "tools.swig.path names 'cudnn'"),
        ('configure.links = { "{cdua}/a" = "b" }', "'cdua'"),
    ],
)
def test_a_bad_recipe_is_refused(text, problem, tmp_path):
    (tmp_path / "woa.toml").write_text(f'extends = "tensorflow-cmake"\n{text}')
    with pytest.raises(UsageError, match=problem):
        load_recipe(str(tmp_path))
