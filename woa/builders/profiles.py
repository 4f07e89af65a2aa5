"""Which profile a build has."""

from collections.abc import Callable, Sequence

from woa.errors import UsageError
from woa.recipes.model import Recipe
from woa.recipes.names import Profile
from woa.recipes.options import Options


def named_profile(recipe: Recipe, options: Options) -> Profile | None:
    """The profile that the command line or the recipe asks for by name."""
    return options.profile or (recipe.test.profile if options.for_tests else None)


def choose_profile(
    recipe: Recipe,
    options: Options,
    recipes_words: Sequence[str],
    sets_build_type: Callable[[str], object],
) -> Profile | None:
    """The profile, or None where the flags or the recipe's words set a build type of their own."""
    if not (in_flags := list(filter(sets_build_type, options.flags))):
        if named := named_profile(recipe, options):
            return named
        if any(map(sets_build_type, recipes_words)):
            return None
        return "checked" if options.for_tests else "release"
    if options.profile:
        message = f"--profile {options.profile} and {in_flags[0]} both set the build type"
        raise UsageError("conflicting-options", message, "Leave one of them out.")
    return None
