"""CUDA, cuDNN and the GPU, for a recipe that has a tool called cuda."""

from collections.abc import Iterator
from pathlib import Path

from packaging.specifiers import SpecifierSet

from woa.doctor.pairs import versions
from woa.doctor.scope import Scope
from woa.doctor.tools import own_copy
from woa.errors import Finding
from woa.formats.toml import read_toml
from woa.system.cuda import gpu_capabilities
from woa.system.versions import dotted, numbers

_TESTED = Path(__file__).with_name("tested.toml")
# The first CUDA that compiles for each compute capability, and the first that no longer does.
_NEEDS_CUDA = {(6, 0): (8, 0), (7, 0): (9, 0), (7, 5): (10, 0), (8, 0): (11, 0), (8, 6): (11, 1)}
_NEEDS_CUDA |= {(8, 9): (11, 8), (10, 0): (12, 8)}
_DROPPED_BELOW = {(9, 0): (3, 0), (11, 0): (3, 5), (12, 0): (5, 0), (13, 0): (7, 5)}


def check(scope: Scope) -> Iterator[Finding]:
    if not (scope.builds and "cuda" in scope.tools):
        return
    known = versions(scope)
    yield from _libraries(scope, known)
    yield from _capabilities(scope, known.get("cuda", ""))
    yield from _tested(scope, known)


def _libraries(scope: Scope, known: dict[str, str]) -> Iterator[Finding]:
    for name, header in (("cuda", "cuda.h"), ("cudnn", "cudnn.h")):
        tool = scope.tools.get(name, scope.tools["cuda"])
        if tool.pin or not Path(tool.root).is_dir():
            continue
        wanted = numbers(tool.choice.version) if tool.name == name else ()
        if name not in known:
            fix = own_copy(scope, tool)
            if name == "cudnn":
                copy = f"Copy the folders of NVIDIA's cuDNN archive into {tool.root}."
                fix = f"{copy} Or: {fix}" if tool.name == name else copy
            message = f"{tool.root} has no include/{header} that gives a version"
            yield Finding(f"{name}-missing", "error", message, fix)
        elif numbers(known[name])[: len(wanted[:2])] != wanted[:2]:
            yield Finding(
                f"wrong-{name}-version",
                "error" if numbers(known[name])[0] != wanted[0] else "warning",
                f"{tool.root} holds {name} {known[name]}, and the recipe is for {dotted(wanted)}",
                own_copy(scope, tool),
            )


def _capabilities(scope: Scope, cuda: str) -> Iterator[Finding]:
    setting, present = scope.project.recipe.needs.compute_capabilities, gpu_capabilities(scope.host)
    toolkit = numbers(cuda or scope.tools["cuda"].choice.version)
    best = dotted(max((c for c, v in _NEEDS_CUDA.items() if toolkit >= v), default=(5, 2)))
    example = '[needs]\ncompute-capabilities = ["{}"]'.format
    if not (setting or present):
        yield Finding(
            "compute-capability-unknown",
            "error",
            "nvidia-smi is missing or does not tell the GPU's compute capability",
            "Look it up at https://developer.nvidia.com/cuda-gpus, and set it in your recipe:\n"
            + example(best),
        )
    for gpu in present:
        if setting and all(numbers(built) > numbers(gpu) for built in setting):
            message = f"this GPU is {gpu}, and code for {', '.join(setting)} does not run on it"
            yield Finding("compute-capability-mismatch", "warning", message, example(gpu))
    if not cuda:
        return
    for text in setting or present:
        capability = numbers(text)
        first = max((v for c, v in _NEEDS_CUDA.items() if capability >= c), default=())
        lowest = max((c for v, c in _DROPPED_BELOW.items() if toolkit >= v), default=())
        if toolkit < first:
            fix = (
                f"Use CUDA {dotted(first)} or later, or build for an older GPU, whose PTX code "
                f"the driver translates:\n{example(best)}"
            )
        elif capability < lowest:
            fix = f"Use an older CUDA, or a GPU of {dotted(lowest)} or more."
        else:
            continue
        message = f"CUDA {cuda} cannot compile for compute capability {text}"
        yield Finding("compute-capability-unsupported", "error", message, fix)


def _tested(scope: Scope, known: dict[str, str]) -> Iterator[Finding]:
    for project, systems in read_toml(_TESTED).items():
        if project not in known:
            continue
        name = f"{project} {known[project]}"
        rows = systems.get(scope.host.os, {})
        row = next((row for key, row in rows.items() if known[project] in SpecifierSet(key)), None)
        if row is None:
            message = f"woa knows of no tested GPU build of {name} on {scope.host.os}"
            fix = f"These releases have one: {'; '.join(rows) or 'none'}."
            yield Finding("untested-combination", "warning", message, fix)
        elif odd := [n for n in row if n in known and known[n] not in SpecifierSet(row[n])]:
            yield Finding(
                "untested-combination",
                "warning",
                f"{name} was not tested with {', '.join(f'{n} {known[n]}' for n in odd)}",
                f"If the build fails, use {', '.join(n + row[n] for n in odd)}.",
            )
