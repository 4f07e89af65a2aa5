"""The key under which the first release recorded a venv. Making one again can cost hours."""

from woa.recipes.model import Python


def former_text(python: Python) -> str:
    """The table as that release spelled it. This text must never change."""
    compiled = ", ".join(
        f"{name!r}: Compiled(requirement={entry.requirement!r}, check={entry.check!r})"
        for name, entry in python.compiled.items()
    )
    return (
        f"Python(version={python.version!r}, requirements={python.requirements!r}, "
        f"no_deps={python.no_deps!r}, compiled={{{compiled}}})"
    )
