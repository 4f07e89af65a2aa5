"""Bazel's command lines. Build and test get their configuration from the same place."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path, PurePath

from woa.errors import UsageError
from woa.recipes.setup import Setup
from woa.system.process import Command
from woa.system.versions import Version, dotted, numbers

_IDLE_SECONDS = 1800
# Tests see the installed wheel's hash in this variable, so that a new wheel is tested afresh.
WHEEL_VARIABLE = "WOA_WHEEL_SHA256"
# Only tests use these, yet Bazel analyses every target again whenever one of them changes.
_TEST_SETTINGS = ("--test_arg", "--test_env", "--test_filter", "--test_timeout", "--runs_per_test")


def rc_file(setup: Setup) -> PurePath:
    return setup.workspace / "woa.bazelrc"


def wheel_hash_file(setup: Setup) -> PurePath:
    """Holds WHEEL_VARIABLE's value for run_test.sh. It goes with the venv, as the wheel does."""
    return setup.venv / "woa-wheel.sha256"


def repository_cache(home: PurePath) -> PurePath:
    return home / "repository-cache"


def disk_cache(setup: Setup) -> PurePath | None:
    folder = setup.options.disk_cache or setup.text(setup.recipe.bazel.disk_cache)
    return setup.host.path(folder) if folder else None


def startup_flags(setup: Setup, source: str) -> list[str]:
    return [
        f"--output_user_root={(setup.host.home / 'b').as_posix()}",
        f"--output_base={setup.output_base(source).as_posix()}",
        f"--max_idle_secs={_IDLE_SECONDS}",
        *_ready_installation(setup),
    ]


def _ready_installation(setup: Setup) -> list[str]:
    """conda unpacks its Bazel and mends that copy's library paths. No other copy works."""
    found = setup.tools["bazel"].found
    copies = (
        list(Path(found).resolve().parent.parent.glob("share/bazel/install/*/")) if found else []
    )
    return [f"--install_base={copies[0].as_posix()}"] if len(copies) == 1 else []


def bazel_version(setup: Setup) -> Version:
    """An unstamped Bazel counts as 4.2, which is what Debian's and the fork's are."""
    return numbers(setup.tools["bazel"].version) or (4, 2)


def bazel_major(setup: Setup) -> int:
    return bazel_version(setup)[0]


def takes_rc_file(setup: Setup) -> bool:
    """Before 0.18, --bazelrc takes the place of the tree's .bazelrc, where configure writes."""
    return bazel_version(setup) >= (0, 18)


def own_flags(setup: Setup) -> list[str]:
    """What woa adds to every build, as far as this Bazel knows it."""
    bazel, options, version = setup.recipe.bazel, setup.options, bazel_version(setup)
    flags = ["--progress_report_interval=5"]
    if version >= (0, 12):
        flags.append(f"--repository_cache={repository_cache(setup.host.home).as_posix()}")
    if setup.recipe.package.zip and version >= (0, 16):
        # The repair needs the zip's params file, which a remote action would not leave.
        flags.append("--materialize_param_files")
    if setup.recipe.package.zip and version >= (1,):
        # Nor would a cache hit, in spite of that flag.
        flags.append("--modify_execution_info=PythonZipper=+no-cache")
    if disk := disk_cache(setup):
        require_bazel(setup, (0, 14), "a disk cache")
        flags.append(f"--disk_cache={disk.as_posix()}")
    if remote := options.remote_cache or setup.text(bazel.remote_cache):
        require_bazel(setup, (1,), "a remote cache")
        flags.append(f"--remote_cache={remote}")
    return flags


def require_bazel(setup: Setup, first: Version, what: str) -> None:
    if (version := bazel_version(setup)) < first:
        raise UsageError(
            "bazel-too-old",
            f"{what} needs Bazel {dotted(first)} or later, and this build has {dotted(version)}",
            "Do without it.",
        )


def main_command(setup: Setup, *words: str) -> Command:
    startup = [
        *startup_flags(setup, setup.recipe.main_source),
        *([f"--bazelrc={rc_file(setup).as_posix()}"] if takes_rc_file(setup) else []),
        *setup.words(setup.recipe.bazel.startup),
    ]
    return Command([setup.bazel, *startup, *words], setup.tree, setup.environment())


def configuration_flags(setup: Setup) -> list[str]:
    """The user's come last, and win."""
    own = [] if takes_rc_file(setup) else own_flags(setup)
    settings, _ = _split_test_flags(setup)
    return [*own, *settings, *setup.words(setup.recipe.bazel.flags), *setup.options.flags]


def build_command(setup: Setup, *flags: str, targets: Iterable[str] | None = None) -> Command:
    targets = setup.words(setup.recipe.bazel.targets) if targets is None else targets
    return main_command(setup, "build", *flags, *configuration_flags(setup), "--", *targets)


def testing_command(setup: Setup, *flags: str, targets: Iterable[str] | None = None) -> Command:
    _, others = _split_test_flags(setup)
    own = [f"--jobs={setup.jobs}", *flags, *others]
    targets = setup.words(setup.recipe.test.targets) if targets is None else targets
    return main_command(setup, "test", *own, *configuration_flags(setup), "--", *targets)


def _split_test_flags(setup: Setup) -> tuple[list[str], list[str]]:
    """The recipe's test flags: those that the build must have too, and the others."""
    test = setup.recipe.test
    # Given without a value, the flag stays the same when the wheel changes.
    settings = [f"--test_env={WHEEL_VARIABLE}"] if test.install_wheel else []
    others = []
    words = iter(setup.words(test.flags))
    for word in words:
        if word in _TEST_SETTINGS:
            settings += [word, *islice(words, 1)]
        elif word.partition("=")[0] in _TEST_SETTINGS:
            settings.append(word)
        else:
            others.append(word)
    return settings, others
