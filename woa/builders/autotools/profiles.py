"""The profiles as the variables of a configure script."""

import re
from collections.abc import Mapping, Sequence

from woa.recipes.names import Profile

# Given no CFLAGS, a configure script chooses its own optimisation and debug information.
_FLAGS: dict[Profile, dict[str, str]] = {
    "release": {"CPPFLAGS": "-DNDEBUG"},
    "checked": {"CPPFLAGS": "-UNDEBUG"},
    "debug": {"CPPFLAGS": "-UNDEBUG", "CFLAGS": "-O0 -g", "CXXFLAGS": "-O0 -g"},
}
_COMPILERS_FLAGS = ("CFLAGS", "CXXFLAGS")


def sets_build_type(word: str) -> bool:
    """Whether an assignment chooses the optimisation or the assertions."""
    return bool(re.match(r"(C|CXX|CPP)FLAGS=(.*\s)?-(O[0-3gsz]?|Ofast|[DU]NDEBUG)(\s|$)", word))


def with_profile(
    profile: Profile | None, words: Sequence[str], env: Mapping[str, str]
) -> tuple[list[str], dict[str, str]]:
    """A script's arguments and variables, with the profile's flags after the user's."""
    if not profile:
        return list(words), dict(env)
    # The user's CFLAGS would take the place of the script's own choice.
    given = {*env, *(word.partition("=")[0] for word in words)}
    flags = {name: "-O2 -g" for name in _COMPILERS_FLAGS if name in given} | _FLAGS[profile]
    variables = {name: f"{env.get(name, '')} {flags[name]}".lstrip() for name in flags}
    arguments = [
        f"{word} {flags[name]}" if (name := word.partition("=")[0]) in flags else word
        for word in words
    ]
    return arguments, {**env, **variables}
