"""Makes `bazel-bin` lead to what this very build has made, whatever flags it was given."""

from pathlib import Path

from woa.builders.bazel.command_line import configuration_flags, main_command
from woa.builders.project import Project
from woa.engine.session import Session
from woa.engine.steps import Call, Step
from woa.sources.users_repository import exclude_from_status
from woa.system.links import is_link, link_directory, remove_link

_LINK = "bazel-bin"


def with_true_link(project: Project, build: Step) -> list[Step]:
    """The build. If Bazel does not make the link anew, as under --symlink_prefix, it is asked."""
    link = project.workspace.tree / _LINK
    question = main_command(project, "info", *configuration_flags(project), _LINK)

    def forget(session: Session) -> None:
        if is_link(Path(link)):
            remove_link(Path(link))

    def ask(session: Session) -> None:
        if not is_link(Path(link)):
            answer = session.run(question, "asking for Bazel's outputs", capture=True)
            folder = Path(answer.text.strip())
            if not folder.is_absolute():
                return  # Bazel names no folder. Whatever needs the link then fails for want of it.
            folder.mkdir(parents=True, exist_ok=True)
            link_directory(Path(link), folder)
            exclude_from_status(Path(project.workspace.tree), _LINK)

    return [
        Call(f"delete the link {link}", forget),
        build,
        Call(f"unless Bazel has made {link} again, ask where it should lead", ask),
    ]
