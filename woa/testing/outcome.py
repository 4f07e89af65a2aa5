"""How a run of `woa test` ended, here or on a device."""

from dataclasses import dataclass, field

from woa.errors import WoaError
from woa.reports.report import Report


@dataclass(frozen=True)
class RunOutcome:
    """A run's JSON `fields`, its report, and what stopped it. A failed test stops no run."""

    fields: dict[str, object] = field(default_factory=dict)
    report: Report | None = None
    failure: WoaError | None = None
