"""Finds CUDA, cuDNN and the GPUs' compute capabilities. Only nvidia-smi is ever run."""

import re
from pathlib import Path

from woa.errors import WoaError
from woa.system.host import Host
from woa.system.process import Command, run, which
from woa.system.versions import numbers, version_folders


def cuda_toolkits(host: Host) -> list[Path]:
    """Every toolkit that a variable, PATH or NVIDIA's usual folders lead to, in that order."""
    if not host.live:
        return []
    names = ["CUDA_PATH", "CUDA_HOME", *(n for n in host.environ if n.startswith("CUDA_PATH_V"))]
    roots = [Path(host.environ[name].strip('"')) for name in names if host.environ.get(name)]
    if nvcc := which("nvcc", host.environ):
        roots.append(nvcc.parent.parent)
    if host.is_windows:
        roots += version_folders(_program_files(host) / "NVIDIA GPU Computing Toolkit/CUDA")
    else:
        roots += [Path("/usr/local/cuda"), *Path("/Developer/NVIDIA").glob("CUDA-*")]
    return [root for root in dict.fromkeys(roots) if cuda_version(root)]


def cuda_version(root: Path) -> str:
    """A toolkit's version, such as "11.0"; "" if this is no toolkit."""
    number = _defines(root / "include/cuda.h").get("CUDA_VERSION")
    return f"{number // 1000}.{number % 1000 // 10}" if number else ""


def cudnn_version(root: Path) -> str:
    """cuDNN's version.

    Such as "8.0.2", or "". NVIDIA's archives up to version 8 hold one folder, `cuda`.
    """
    for folder in (root / "include", root / "cuda/include"):
        found = _defines(folder / "cudnn.h") | _defines(folder / "cudnn_version.h")
        if "CUDNN_MAJOR" in found:
            parts = ("CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL")
            return ".".join(str(found.get(part, 0)) for part in parts)
    return ""


def gpu_capabilities(host: Host) -> list[str]:
    """The GPUs' compute capabilities.

    Such as ["7.5"]. Empty without a GPU, or with a driver too old to know the question.
    """
    if not host.live:
        return []
    program = which("nvidia-smi", host.environ) or (
        _program_files(host) / "NVIDIA Corporation/NVSMI/nvidia-smi.exe"
    )
    query = Command([program, "--query-gpu=compute_cap", "--format=csv,noheader"])
    try:
        answer = run(query, capture=True, timeout=30).text
    except WoaError:
        return []
    return sorted(set(re.findall(r"^ *([0-9]+\.[0-9]) *$", answer, re.MULTILINE)), key=numbers)


def _program_files(host: Host) -> Path:
    return Path(host.environ.get("PROGRAMFILES", r"C:\Program Files"))


def _defines(header: Path) -> dict[str, int]:
    try:
        text = header.read_text("latin-1")
    except OSError:
        return {}
    pairs = re.findall(r"^#[ \t]*define[ \t]+(CUD\w+)[ \t]+([0-9]{1,9})\b", text, re.MULTILINE)
    return {name: int(value) for name, value in pairs}
