"""Doctor's checks, before any time is spent."""

from collections.abc import Collection
from dataclasses import replace

from woa.doctor.checks import diagnose
from woa.doctor.network import urls_to_try
from woa.doctor.scope import Scope
from woa.errors import Finding, WoaError, fix_lines
from woa.jobs.session import Session
from woa.jobs.steps import Call, Job
from woa.recipes.setup import Setup
from woa.system.redact import redact
from woa.system.visual_studio_installer import install_visual_studio

_INSTALLABLE = {
    "visual-studio-missing",
    "msvc-not-found",
    "arm64-tools-missing",
    "windows-sdk-missing",
}


class ChecksFailed(WoaError):
    def __init__(self, errors: list[Finding]) -> None:
        super().__init__("checks-failed", "; ".join(error.id for error in errors))
        self.findings = errors


def plan(setup: Setup, stages: Collection[str]) -> list[Job]:
    def check(session: Session) -> None:
        findings = diagnose(setup, stages)
        if setup.options.install_visual_studio and _INSTALLABLE & {f.id for f in findings}:
            targets = {"x64", setup.recipe.target_arch}
            install_visual_studio(setup.host, setup.recipe.visual_studio.year, targets)
            afresh = replace(setup)
            if (afresh.vc, afresh.windows_sdk) != (setup.vc, setup.windows_sdk):
                raise WoaError(
                    "run-again",
                    "Visual Studio is installed now, but not as this run had planned for",
                    "Run this again.",
                )
            findings = diagnose(afresh, stages)
        stop_on_errors(session, findings)

    lines = [f"check this machine, as 'woa doctor {setup.reference}' does"]
    lines += _demands(Scope(setup, stages))
    return [Job("checks", [Call("\n  ".join(lines), check)], always=True, check=True)]


def _demands(scope: Scope) -> list[str]:
    """What the recipe asks of the machine, where a user may have to act."""
    setup, needs, lines = scope.setup, scope.setup.recipe.needs, []
    if scope.compiles and setup.windows_sdk:
        lines.append(f"needs the Windows SDK {setup.windows_sdk}")
    if not scope.builds:
        return lines
    if needs.symlinks and setup.host.is_windows:
        lines.append("needs Developer Mode, or an administrator, to make symbolic links")
    if needs.runtime_dlls and setup.host.is_windows:
        lines.append(f"needs {', '.join(needs.runtime_dlls)} for {setup.recipe.target_arch}")
    return lines + [f"needs to reach {redact(url)}" for url in urls_to_try(setup)]


def stop_on_errors(session: Session, findings: list[Finding]) -> None:
    for finding in findings:
        if finding.severity == "warning":
            session.reporter.warn(finding.message + fix_lines(finding.fix))
    if errors := [finding for finding in findings if finding.severity == "error"]:
        raise ChecksFailed(errors)
