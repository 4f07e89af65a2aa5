"""Says so when a run fails only because --python was left at its default."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from woa.errors import WoaError
from woa.wheelhouse.files import best_wheel
from woa.wheelhouse.model import DEFAULT_PYTHON, Failure, WheelhouseRequest
from woa.wheelhouse.providing import Outcome
from woa.wheelhouse.resolve import Resolver

_NEWER_MINORS = range(11, 15)
_NOTE = f"--python was not given, so this is for Python {DEFAULT_PYTHON}."
_NOT_BY_VERSION = ("wrong-hash", "missing-hash", "download-failed")


@dataclass(frozen=True)
class DefaultPython:
    request: WheelhouseRequest

    @property
    def _is_used(self) -> bool:
        return not (self.request.python or self.request.python_root)

    def explain_refusal(self, error: WoaError) -> WoaError:
        if self._is_used and error.id in ("unsupported-python", "wrong-wheel"):
            error.fix = f"{_NOTE}\n{error.fix}"
        return error

    def explain_conflict(self, error: WoaError, resolver: Resolver) -> WoaError:
        if self._is_used and error.id == "unresolvable" and "conflict" in error.fix:
            for version, _ in self._newer(resolver):
                error.fix = f"{_NOTE} It resolves with --python {version}.\nOr: {error.fix}"
                break
        return error

    def explain_failures(self, outcomes: list[Outcome], resolver: Resolver) -> list[Outcome]:
        failed = {
            outcome.package: outcome
            for outcome in outcomes
            if isinstance(outcome, Failure) and outcome.id not in _NOT_BY_VERSION
        }
        explained = {}
        for version, have_wheels in self._newer(resolver) if failed and self._is_used else ():
            for name in failed.keys() & have_wheels:
                failure = failed.pop(name)
                note = f"{_NOTE} With --python {version}, {name} has a wheel."
                explained[name] = replace(failure, fix=f"{note}\nOr: {failure.fix}")
            if not failed:
                break
        return [explained.get(outcome.package, outcome) for outcome in outcomes]

    def _newer(self, resolver: Resolver) -> Iterator[tuple[str, set[str]]]:
        """Each newer Python for which resolving works, with the packages that have a wheel."""
        for minor in _NEWER_MINORS:
            target = replace(resolver.context.target, minor=minor)
            with suppress(WoaError), resolver.context.reporter.task(f"Trying {target}"):
                packages, _ = resolver.for_target(target).resolve()
                names = {it.name for it in packages if best_wheel(it.files, target)}
                yield target.version, {it for it in names if not resolver.wanted.from_source(it)}
