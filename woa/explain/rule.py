"""The known causes and kinds of failure, from rules/*.toml, and the finding that each gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

from woa.errors import Finding
from woa.explain.patterns import compiled
from woa.formats.toml import build, read_toml

# From the strongest to the weakest:
#   cause    counts anywhere in the report of the first failure
#   kind     counts if it describes the first error
#   general  is circumstantial, and never counts against a compiler's error
#   broad    says little more than which step failed
#   vague    rests on a word or two, so it counts only in the first error and its reason
# A `despite-success` sign counts even in a build that succeeded.
Rank = Literal["cause", "kind", "general", "broad", "vague", "despite-success"]

_CAVEATS = {
    "confirmed": "",
    "suggested": " (A report suggests this fix; none confirms it.)",
    "inferred": " (This fix is inferred; no report confirms it.)",
    "": "",
}


@dataclass(frozen=True)
class Sign:
    """A line that shows the failure, if `near` matches close to it and `unless` does not."""

    line: str
    near: str = ""
    unless: str = ""
    rank: Rank | None = None


@dataclass(frozen=True)
class Candidate:
    """One possible cause, and how to check it. `only` names the context that it needs."""

    cause: str
    check: str
    only: str = ""


@dataclass(frozen=True)
class Case:
    """What is known of some of the names that a rule captures. Its advice replaces the rule's."""

    name: str
    message: str
    fix: str = ""
    likely: tuple[Candidate, ...] = ()


@dataclass(frozen=True)
class Rule:
    """A failure. `advice` has more for each context, of which the first that applies is given."""

    id: str
    message: str
    rank: Rank = "cause"
    fix: str = ""
    advice: dict[str, str] = field(default_factory=dict)
    likely: tuple[Candidate, ...] = ()
    case: tuple[Case, ...] = ()
    basis: Literal["confirmed", "suggested", "inferred", ""] = ""
    source: str = ""
    lines: tuple[str, ...] = ()
    when: tuple[Sign, ...] = ()

    @property
    def signs(self) -> list[Sign]:
        return [*map(Sign, self.lines), *self.when]

    def finding(self, name: str, applies: Callable[[str], bool]) -> Finding:
        """`name` is what the sign captured. `applies` says whether the log shows a context."""
        message, fix, likely = self.message, self.fix, self.likely
        if case := next((it for it in self.case if compiled(it.name).search(name)), None):
            message += f" {case.message}"
            if case.fix or case.likely:
                fix, likely = case.fix, case.likely
        advice = next((text for context, text in self.advice.items() if applies(context)), "")
        candidates = [it for it in likely if not it.only or applies(it.only)]
        lines = [fix, advice]
        if candidates:
            listed = [f"{at}. {it.cause} {it.check}" for at, it in enumerate(candidates, 1)]
            fix = "\n".join(filter(None, ["Likely causes, in order:", *listed, *lines]))
        else:
            fix = " ".join(filter(None, lines)) + _CAVEATS[self.basis]
        return Finding(
            self.id, "error", message.replace("{name}", name), fix.replace("{name}", name)
        )


@dataclass(frozen=True)
class _RuleFile:
    rule: tuple[Rule, ...]


@cache
def all_rules() -> list[Rule]:
    paths = sorted(Path(__file__).with_name("rules").glob("*.toml"))
    return [rule for path in paths for rule in build(_RuleFile, read_toml(path), path).rule]
