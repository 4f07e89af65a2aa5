"""What a recipe can say. docs/recipes.md describes each key.

Every key has a default, as a recipe that extends another may give any one of them alone.
"""

from dataclasses import dataclass, field
from typing import Literal

from woa.recipes.names import STAGES, StageName
from woa.recipes.needs import Needs
from woa.recipes.testing import Testing
from woa.store.pins import Pin
from woa.system.host import HOSTS, HostName

Strings = tuple[str, ...]
Hosts = tuple[HostName, ...]
Flavour = Literal["auto", "mingw", "clang-cl", "own"]
BuilderName = Literal["bazel", "cmake", "meson", "autotools", "make", "cargo", "build"]


@dataclass(frozen=True)
class ToolChoice:
    """Where a tool comes from: `path`, else a fitting `program` on PATH, else its pin."""

    version: str = ""
    platform: str = ""
    path: str = ""
    program: str = ""
    accept: str = ""
    bin: Strings = (".",)
    on_path: bool = True
    packages: Strings = ()
    hosts: Hosts = HOSTS


@dataclass(frozen=True)
class Patch:
    """A patch file, or a `commit` of the repository at `url`."""

    file: str = ""
    commit: str = ""
    url: str = ""
    why: str = ""
    optional: bool = False


@dataclass(frozen=True)
class DebianSource:
    """The original tarball of a source package in Debian."""

    package: str = ""
    suite: str = ""
    sha256: str = ""


@dataclass(frozen=True)
class Source:
    """A git repository at `url`, an `archive`, a folder to `copy`, or the user's own `path`.

    A host with apt takes the tarball in `debian` in place of either of the first two.
    """

    url: str = ""
    commit: str = ""
    branch: str = ""
    archive: str = ""
    sha256: str = ""
    debian: DebianSource | None = None
    path: str = ""
    copy: str = ""
    patches: tuple[str | Patch, ...] = ()
    expect: dict[str, str] = field(default_factory=dict)
    downloads: Strings = ()
    licences: Strings | None = None
    hosts: Hosts = HOSTS

    @property
    def archive_is_url(self) -> bool:
        return "://" in self.archive or self.archive.startswith("pypi:")

    @property
    def sdist(self) -> str:
        """The name of the archive, if that is one on pip's index."""
        return self.archive.removeprefix("pypi:") if self.archive.startswith("pypi:") else ""

    @property
    def series(self) -> list[Patch]:
        return [Patch(patch) if isinstance(patch, str) else patch for patch in self.patches]


@dataclass(frozen=True)
class VisualStudioChoice:
    year: int = 0
    path: str = ""
    vcvars: Strings = ()


@dataclass(frozen=True)
class ToolchainChoice:
    """The compiler that woa supplies. With the flavour "own" the project brings its own."""

    flavour: Flavour = "auto"
    sdk: str = ""


@dataclass(frozen=True)
class BazelFromSource:
    source: str = ""
    tools: Strings = ()
    flags: Strings = ()
    target: str = "//src:bazel.exe"
    output: str = "bazel-bin/src/bazel.exe"


@dataclass(frozen=True)
class Bazel:
    targets: Strings = ()
    flags: Strings = ()
    startup: Strings = ()
    rc: str = ""
    stub_rules: bool = True
    probe: bool = False
    disk_cache: str = ""
    remote_cache: str = ""
    version_file: str = ""


@dataclass(frozen=True)
class BuilderTable:
    """The table [autotools] or [cargo]. `options` go to configure, or to cargo."""

    options: Strings = ()


@dataclass(frozen=True)
class Meson(BuilderTable):
    """The table [meson]. `folder` is the project's place in the tree."""

    folder: str = ""
    targets: Strings = ()


@dataclass(frozen=True)
class CMake(BuilderTable):
    """The table [cmake]. `folder` is the project's place in the tree."""

    folder: str = ""
    targets: Strings = ()
    preset: str = ""


@dataclass(frozen=True)
class Make(BuilderTable):
    """The table [make]. `options` go to each make, and `configure` runs in the tree's copy."""

    folder: str = ""
    configure: Strings = ()
    targets: Strings = ()
    # Unless it is given, the target is `install`, if the Makefile has that. An empty one is none.
    install_target: str | None = None
    test_target: str = ""


@dataclass(frozen=True)
class Build:
    """A build that is a list of commands."""

    commands: tuple[Strings, ...] = ()
    folder: str = ""
    log: str = ""


@dataclass(frozen=True)
class Compiled:
    """A requirement that has no wheel for the target, and Python code that exercises it."""

    requirement: str = ""
    check: str = ""


@dataclass(frozen=True)
class Python:
    version: str = ""
    requirements: Strings = ()
    no_deps: Strings = ()
    compiled: dict[str, Compiled] = field(default_factory=dict)
    optional: Strings = ()


@dataclass(frozen=True)
class Lock:
    """The lock file of a build's own packages. It `needs` wheels of those that have none."""

    file: str = ""
    python: str = ""
    needs: Strings = ()


@dataclass(frozen=True)
class Configure:
    command: Strings = ()
    env: dict[str, str] = field(default_factory=dict)
    inputs: Strings = ()
    outputs: Strings = ()
    links: dict[str, str] = field(default_factory=dict)
    lock: Lock = field(default_factory=Lock)


@dataclass(frozen=True)
class Edit:
    """Text to add to a file: as its last line, or to the line that starts with `to_list`."""

    file: str = ""
    add: str = ""
    to_list: str = ""
    each: str = ""
    keep_time: bool = False


@dataclass(frozen=True)
class Release:
    """The table [release]. `x64_programs` are patterns for helpers that run under emulation."""

    x64_programs: Strings = ()


@dataclass(frozen=True)
class Package:
    zip: str = ""
    drop_nested_zips: bool = False
    command: Strings = ()
    inputs: Strings = ()
    wheel: str = ""


@dataclass(frozen=True)
class OptionalDependency:
    """What dropping a requirement costs, and what `also` goes because it depends on that one."""

    costs: str = ""
    also: Strings = ()


@dataclass(frozen=True)
class WheelSettings:
    drop: Strings = ()
    require: Strings = ()
    platform: str = ""
    runtime: Strings = ()
    external_dlls: Strings = ()
    unless_found: dict[str, OptionalDependency] = field(default_factory=dict)
    optional_imports: dict[str, Strings] = field(default_factory=dict)


@dataclass(frozen=True)
class Recipe:
    schema: int = 1
    name: str = ""
    extends: str = ""
    description: str = ""
    verified: str = ""
    warning: str = ""
    target: HostName = "windows-arm64"
    elsewhere: str = ""
    uses: Strings = ()  # loading turns each into the path of a recipe's file
    stages: dict[StageName, Hosts] = field(default_factory=dict)
    vars: dict[str, str] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    needs: Needs = field(default_factory=Needs)
    tools: dict[str, ToolChoice] = field(default_factory=dict)
    tool: tuple[Pin, ...] = ()
    visual_studio: VisualStudioChoice = field(default_factory=VisualStudioChoice)
    sources: dict[str, Source] = field(default_factory=dict)
    bazel_from_source: BazelFromSource = field(default_factory=BazelFromSource)
    python: Python = field(default_factory=Python)
    configure: Configure = field(default_factory=Configure)
    edits: dict[str, Edit] = field(default_factory=dict)
    toolchain: ToolchainChoice | None = None
    bazel: Bazel = field(default_factory=Bazel)
    cmake: CMake | None = None
    meson: Meson | None = None
    autotools: BuilderTable | None = None
    make: Make | None = None
    cargo: BuilderTable | None = None
    build: Build = field(default_factory=Build)
    install: dict[str, Strings] = field(default_factory=dict)
    release: Release = field(default_factory=Release)
    package: Package = field(default_factory=Package)
    wheel: WheelSettings = field(default_factory=WheelSettings)
    test: Testing = field(default_factory=Testing)

    @property
    def builders(self) -> list[BuilderName]:
        """The tables that say what to build. A valid recipe has one."""
        chosen: dict[BuilderName, object] = {
            "bazel": self.bazel.targets,
            "cmake": self.cmake,
            "meson": self.meson,
            "autotools": self.autotools,
            "make": self.make,
            "cargo": self.cargo,
            "build": self.build.commands,
        }
        return [name for name, table in chosen.items() if table]

    @property
    def build_system(self) -> BuilderTable | None:
        """The table of a builder that configures, installs and finds the tests by itself."""
        return self.cmake or self.meson or self.autotools or self.make or self.cargo

    @property
    def uses_woas_compiler(self) -> bool:
        return self.toolchain is not None and self.toolchain.flavour != "own"

    @property
    def main_source(self) -> str:
        return next(iter(self.sources))

    @property
    def target_arch(self) -> str:
        return self.target.partition("-")[2]

    @property
    def wheel_platform(self) -> str:
        """The target's wheel tag. Empty outside Windows, where the tag holds a version too."""
        return {"windows-arm64": "win_arm64", "windows-x64": "win_amd64"}.get(self.target, "")

    def hosts_of(self, stage: StageName) -> Hosts:
        """The hosts that can run a stage; none if the recipe has no such stage."""
        return self.stages.get(stage, ())

    def stages_on(self, host: str) -> list[StageName]:
        return [stage for stage in STAGES if host in self.hosts_of(stage)]

    @property
    def build_hosts(self) -> list[HostName]:
        """The hosts that can run every stage of a build."""
        needed = [hosts for stage, hosts in self.stages.items() if hosts and stage != "test"]
        return [host for host in HOSTS if all(host in hosts for hosts in needed)]
