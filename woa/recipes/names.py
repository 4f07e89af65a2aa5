"""The stages, in the order in which they run, and the profiles."""

from typing import Literal, get_args

StageName = Literal[
    "preflight",
    "tools",
    "sources",
    "patch",
    "bazel",
    "python",
    "uses",
    "configure",
    "build",
    "zip-repair",
    "package",
    "wheel-fix",
    "audit",
    "test",
]
STAGES: tuple[StageName, ...] = get_args(StageName)
Profile = Literal["release", "checked", "debug"]
PROFILES: tuple[Profile, ...] = get_args(Profile)
