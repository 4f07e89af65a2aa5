"""Says which processor and GPU the build is for, where the recipe asks."""

from woa.errors import WoaError
from woa.jobs.session import Session
from woa.jobs.steps import Call, Job
from woa.recipes.placeholders import names_in, templates_of
from woa.recipes.setup import Setup
from woa.system.cpu import FEATURES


def plan(setup: Setup) -> list[Job]:
    texts = [*setup.recipe.vars.values(), *(text for _, text in templates_of(setup.recipe))]
    used = {name for text in texts for name in names_in(text)}
    jobs = [_feature(setup, name) for name in FEATURES if name in used]
    return [*jobs, _gpu(setup)] if "compute-capabilities" in used else jobs


def _feature(setup: Setup, name: str) -> Job:
    text = f"build {'with' if name in setup.hardware.features else 'without'} {name.upper()}"
    if setup.host.live:
        text += ", to suit this processor"
    else:
        text += ", which is typical: a real run asks the processor"
    return Job(name, [Call(text, lambda session: session.reporter.note(f"  {text}"))])


def _gpu(setup: Setup) -> Job:
    hardware = setup.hardware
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

    return Job("compute capabilities", [Call(text, tell)])
