"""Doctor's checks, before any time is spent."""

from collections.abc import Collection
from dataclasses import replace

from woa.builders.project import Project
from woa.doctor.checks import diagnose
from woa.doctor.network import urls_to_try
from woa.doctor.scope import Scope
from woa.engine.failure import ChecksFailed
from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.errors import Finding, WoaError, fix_lines
from woa.system.redact import redact
from woa.system.visual_studio_installer import install_visual_studio
from woa.toolchain import ccache

_INSTALLABLE = {
    "visual-studio-missing",
    "msvc-not-found",
    "arm64-tools-missing",
    "windows-sdk-missing",
}


def plan(project: Project, stages: Collection[str]) -> list[Job]:
    def check(session: Session) -> None:
        findings = diagnose(project, stages)
        if project.options.install_visual_studio and _INSTALLABLE & {f.id for f in findings}:
            targets = {"x64", project.recipe.target_arch}
            install_visual_studio(project.host, project.recipe.visual_studio.year, targets)
            afresh = replace(project)
            if _visual_studio(afresh) != _visual_studio(project):
                raise WoaError(
                    "run-again",
                    "Visual Studio is installed now, but not as this run had planned for",
                    "Run the same command again: it then plans with what is installed.",
                )
            findings = diagnose(afresh, stages)
        if project.recipe.uses_woas_compiler and "bazel" not in project.recipe.builders:
            ccache.warn_if_not_shared(project.host, project.options.remote_cache, session.reporter)
        stop_on_errors(session, findings)

    lines = [f"check this machine, as 'woa doctor {project.workspace.reference}' does"]
    lines += _demands(Scope(project, stages))
    return [Job("checks", [Call("\n  ".join(lines), check)], always=True, check=True)]


def _visual_studio(project: Project) -> object:
    return project.toolset.vc, project.environment.windows_sdk


def _demands(scope: Scope) -> list[str]:
    """What the recipe asks of the machine, where a user may have to act."""
    project, needs, lines = scope.project, scope.project.recipe.needs, []
    if scope.compiles and project.environment.windows_sdk:
        lines.append(f"needs the Windows SDK {project.environment.windows_sdk}")
    if not scope.builds:
        return lines
    if needs.symlinks and project.host.is_windows:
        lines.append("needs Developer Mode, or an administrator, to make symbolic links")
    if needs.runtime_dlls and project.host.is_windows:
        lines.append(f"needs {', '.join(needs.runtime_dlls)} for {project.recipe.target_arch}")
    return lines + [
        f"needs to reach {redact(url)}"
        for url in urls_to_try(project.workspace, project.options.offline)
    ]


def stop_on_errors(session: Session, findings: list[Finding]) -> None:
    for finding in findings:
        if finding.severity == "warning":
            session.reporter.warn(finding.message + fix_lines(finding.fix))
    if errors := [finding for finding in findings if finding.severity == "error"]:
        raise ChecksFailed(errors)
