"""Says which processor and GPU the build is for, where the recipe asks."""

from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.errors import WoaError
from woa.recipes.hardware import Hardware
from woa.recipes.templates import names_in, templates_of
from woa.system.cpu import FEATURES


def plan(hardware: Hardware) -> list[Job]:
    texts = [*hardware.recipe.vars.values(), *(text for _, text in templates_of(hardware.recipe))]
    used = {name for text in texts for name in names_in(text)}
    jobs = [_feature(hardware, name) for name in FEATURES if name in used]
    return [*jobs, _gpu(hardware)] if "compute-capabilities" in used else jobs


def _feature(hardware: Hardware, name: str) -> Job:
    used = name in hardware.features
    text = f"build {'with' if used else 'without'} {name.upper()}"
    if hardware.host.live:
        text += ", to suit this processor"
    else:
        text += ", which is typical: a real run asks the processor"
    return Job(
        name, [Call(text, lambda session: session.reporter.note(f"  {text}"))], lambda _: used
    )


def _gpu(hardware: Hardware) -> Job:
    text = f"build for compute capability {hardware.capabilities}"
    if not hardware.known_capabilities:
        text += ", which is typical: a real run needs nvidia-smi or needs.compute-capabilities"

    def tell(session: Session) -> None:
        if not hardware.known_capabilities:
            raise WoaError(
                "compute-capability-unknown",
                "nvidia-smi is missing or does not tell the GPU's compute capability",
                'Set it in your recipe:\n[needs]\ncompute-capabilities = ["7.5"]',
            )
        session.reporter.note(f"  {text}")

    return Job("compute capabilities", [Call(text, tell)], lambda _: hardware.known_capabilities)
