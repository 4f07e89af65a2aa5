"""A recipe's `[test]` table."""

from dataclasses import dataclass

from woa.recipes.names import Profile


@dataclass(frozen=True)
class Reference:
    """Somebody else's totals, shown beside ours."""

    label: str = ""
    total: int = 0
    passed: int = 0
    failed: int = 0


@dataclass(frozen=True)
class Testing:
    targets: tuple[str, ...] = ()
    commands: tuple[tuple[str, ...], ...] = ()
    flags: tuple[str, ...] = ()
    install_wheel: bool = False
    requirements: tuple[str, ...] = ()
    timeout: int = 0  # Seconds for each test. With 0, woa's default.
    profile: Profile | None = None
    smoke: str = ""
    smoke_arguments: tuple[str, ...] = ()
    reference: Reference = Reference()
