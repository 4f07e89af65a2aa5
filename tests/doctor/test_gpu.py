import pytest

from tests.support.doctor import lay_out_cuda, lay_out_cudnn, program
from woa.errors import UsageError

RECIPE = """
target = "windows-x64"
needs.project = "tensorflow==2.4.0"
visual-studio.year = 2019
bazel.flags = ["--define=no_tensorflow_py_deps=true"]
tools.bazel = { version = "3.1.0", program = "", accept = "" }
tools.cuda.version = "11.0"
tools.cudnn.version = "8"
"""


@pytest.fixture
def pc(kit):
    kit.change(arch="x64")
    program(kit.folder / "path/nvidia-smi", "7.5\r\n7.5")
    return kit


def findings(pc, text=RECIPE, cuda=11000, cudnn="8.0.2"):
    tools = pc.own("cuda", version=cuda) + pc.own("cudnn", version=cudnn)
    text = text.replace("tools.bazel = {", f"tools.bazel = {{ path = '{pc.folder}/bazel',")
    pc.own("bazel", version="3.1.0")
    return pc.findings(text + tools, extends="")


def test_a_tested_combination_passes(pc):
    assert findings(pc) == {}


def test_the_guides_combination_is_untested_and_needs_its_define(pc):
    found = findings(pc, RECIPE.replace("2.4.0", "2.3.0"))
    assert found.pop("cub-version-check").severity == "error"
    (finding,) = found.values()
    assert finding.message == "tensorflow 2.3.0 was not tested with cudnn 8.0.2, cuda 11.0"
    assert finding.fix == "If the build fails, use cudnn==7.6.*, cuda==10.1."


def test_releases_outside_the_table(pc):
    assert list(findings(pc, RECIPE.replace("2.4.0", "2.6.0"))) == ["untested-combination"]
    assert "no-gpu-support" in findings(pc, RECIPE.replace("2.4.0", "2.11.0"))


def test_other_versions_than_the_recipes(pc):
    assert findings(pc, cuda=11020)["wrong-cuda-version"].severity == "warning"
    assert findings(pc, cuda=10010)["wrong-cuda-version"].severity == "error"


def test_an_old_cudnn_has_its_version_in_another_header(pc):
    assert "7.6.5" in findings(pc, cudnn="7.6.5")["wrong-cudnn-version"].message


def test_a_toolkit_that_is_installed_is_offered(pc):
    root = pc.folder / "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v10.1"
    lay_out_cuda(root, 10010)
    text = 'target = "windows-x64"\ntools.cuda.version = "11.0"'
    assert str(root) in pc.findings(text, extends="")["tool-missing"].message


def test_cudnn_may_lie_in_the_toolkit(pc):
    text = 'target = "windows-x64"\n' + pc.own("cuda")
    assert pc.verdicts(text, extends="") == {"cudnn-missing": "error"}
    lay_out_cudnn(pc.folder / "cuda")
    assert pc.findings(text, extends="") == {}
    (pc.folder / "cuda/include/cuda.h").unlink()
    assert "cuda-missing" in pc.findings(text, extends="")


@pytest.mark.parametrize(
    ("gpu", "setting", "ids"),
    [
        ('Field "compute_cap" is not a valid field to query.', "", ["unknown"]),
        ("[N/A]", '"7.5"', []),
        ("8.6", "", ["unsupported"]),
        ("8.6", '"8.0"', []),
        ("3.0", "", ["unsupported"]),
        ("5.0", '"6.1", "7.5"', ["mismatch"]),
    ],
)
def test_compute_capabilities(pc, gpu, setting, ids):
    program(pc.folder / "path/nvidia-smi", gpu)
    found = findings(pc, f"{RECIPE}needs.compute-capabilities = [{setting}]\n")
    assert list(found) == [f"compute-capability-{id}" for id in ids]


@pytest.mark.parametrize(
    "line",
    [
        'compute-capabilities = ["sm_75"]',
        'project = "tensorflow"',
        "disk-gb = -1",
        "memory-per-job-gb = nan",
    ],
)
def test_needs_that_make_no_sense(pc, line):
    with pytest.raises(UsageError, match=f"needs.{line.split()[0]}"):
        pc.project(f"needs.{line}")
