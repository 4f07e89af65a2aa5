"""The operating system: its architecture, its settings and its shells."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePath

from woa.doctor.programs import answer
from woa.doctor.scope import Scope
from woa.errors import Finding, WoaError
from woa.formats.pe import machine_of
from woa.system.host import Host
from woa.system.process import Command, run, which
from woa.system.quoting import powershell_string
from woa.system.registry import registry_value
from woa.system.visual_studio import system_program

_FIRST_BUILD_OF_WINDOWS_11 = 22000
_FILE_SYSTEM = r"HKLM\SYSTEM\CurrentControlSet\Control\FileSystem"
_DEFENDER = r"HKLM\SOFTWARE\Microsoft\Windows Defender"
_CODE_INTEGRITY = r"HKLM\SYSTEM\CurrentControlSet\Control\CI\Policy"
_AUTORUN = r"Software\Microsoft\Command Processor"
_CA_BUNDLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")


def check(scope: Scope) -> Iterator[Finding]:
    host, recipe = scope.host, scope.project.recipe
    if host.is_windows and scope.compiles:
        yield from check_machine(host)
        yield from _x64_emulation(scope)
    if host.is_windows and scope.builds and host.name == recipe.target:
        yield from _runtime_dlls(scope)
    if scope.demands.java_downloads:
        yield from _java_trust(scope)
    if host.os == "macos" and scope.builds and "DYLD_" in " ".join([scope.flags, *recipe.env]):
        yield from _integrity_protection(host)


def check_machine(host: Host) -> Iterator[Finding]:
    if host.is_windows:
        checks = (_app_control, _own_python, _autorun, _long_paths, _path, _msys_shell, _defender)
        for one in checks:
            yield from one(host)


def is_windows_stub(program: PurePath | str) -> bool:
    """Whether it is WSL's bash.exe or the Store's python.exe, which only look real."""
    return bool(
        re.search(r"[\\/](system32|sysnative|windowsapps)[\\/][^\\/]+$", str(program), re.I)
    )


def _windows_build() -> int | None:
    """Windows' build number, or None where there is no registry to ask."""
    build = str(
        registry_value(r"HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion", "CurrentBuild")
    )
    return int(build) if build.isdecimal() else None


def _app_control(host: Host) -> Iterator[Finding]:
    # 0 is off, and 2 only evaluates. Microsoft's service lets some unsigned programs pass.
    if registry_value(_CODE_INTEGRITY, "VerifiedAndReputablePolicyState") == 1:
        yield Finding(
            "smart-app-control",
            "warning",
            "Smart App Control is on. It blocks unsigned programs, such as woa's launcher, its "
            "Pythons and all that it builds, and it takes no list of exceptions",
            "Use another machine, or turn it off in Windows Security, under App & browser control. "
            "Turning it on again may take a reset of Windows.",
        )


def _own_python(host: Host) -> Iterator[Finding]:
    try:
        machine = machine_of(Path(host.python))
    except OSError:
        return  # The Store's Python runs from an alias that cannot be opened.
    if host.arch == "arm64" and machine in ("x64", "x86"):
        yield Finding(
            "emulated-python",
            "warning",
            f"this machine is ARM64, but woa runs on an emulated {machine} Python, {host.python}. "
            "That is slower, and that Python cannot install the wheels that woa builds",
            "In woa's source folder, run:\n"
            r"powershell -ExecutionPolicy Bypass -File scripts\bootstrap.ps1",
        )


def _x64_emulation(scope: Scope) -> Iterator[Finding]:
    build = _windows_build()
    if scope.host.arch != "arm64" or not build or build >= _FIRST_BUILD_OF_WINDOWS_11:
        return
    if x64 := [name for name, tool in scope.tools.items() if tool.choice.platform == "windows-x64"]:
        yield Finding(
            "no-x64-emulation",
            "error",
            f"Windows 10 on Arm (build {build}) cannot run the x64 tools: {', '.join(x64)}",
            "Upgrade to Windows 11:\nStart-Process ms-settings:windowsupdate",
        )


def _runtime_dlls(scope: Scope) -> Iterator[Finding]:
    host, arch = scope.host, scope.host.arch
    # Python does not look on PATH for the DLLs of an extension.
    folders = [Path(system_program(host, ""))]
    if python := scope.tools.get("python"):
        folders.append(Path(python.root))
    names = scope.project.recipe.needs.runtime_dlls
    absent = [name for name in names if not any(_loads(f / name, arch) for f in folders)]
    if absent:
        yield Finding(
            "vc-runtime-missing",
            "error",
            f"{folders[0]} has no {arch} copy of {', '.join(absent)}, "
            "which the programs that the build makes and runs will need",
            f"Install the Visual C++ Redistributable for {arch}:\n"
            f"winget install --id Microsoft.VCRedist.2015+.{arch} --exact --source winget\n"
            f"Without winget, run https://aka.ms/vs/17/release/vc_redist.{arch}.exe",
        )


def _loads(dll: Path, arch: str) -> bool:
    """Whether a program for `arch` can load this file. An ARM64X one serves both kinds."""
    try:
        return machine_of(dll) in (arch, "arm64x")
    except (OSError, WoaError):
        return False


def _autorun(host: Host) -> Iterator[Finding]:
    keys = [rf"{hive}\{_AUTORUN}" for hive in ("HKCU", "HKLM")]
    values = {key: value for key in keys if (value := registry_value(key, "AutoRun"))}
    try:
        command = Command([system_program(host, "cmd.exe"), "/c", "rem"])
        printed = run(command, timeout=30, check=False).output
    except WoaError as error:
        printed = error.message if values else ""
    fix = "\n".join(f'reg delete "{key}" /v AutoRun /f' for key in values or keys[:1])
    setting = "".join(f" ({key}: {value})" for key, value in values.items())
    if printed:
        yield Finding(
            "cmd-autorun-output",
            "error",
            f"cmd prints {printed[:200]!r} whenever it starts, which Bazel's rules take for "
            f"their own output. The cause is its AutoRun setting{setting}",
            f"Add >nul 2>&1 to that command, or remove it:\n{fix}",
        )
    elif values:
        yield Finding(
            "cmd-autorun",
            "warning",
            f"each cmd that the build starts first runs its AutoRun setting{setting}. "
            "The build fails if that prints anything or changes folder",
            f"To remove it:\n{fix}",
        )


def _long_paths(host: Host) -> Iterator[Finding]:
    if _windows_build() and not registry_value(_FILE_SYSTEM, "LongPathsEnabled"):
        yield Finding(
            "long-paths-off",
            "warning",
            "Windows limits paths to 259 characters here, which Python and pip exceed when they "
            "package or install a large wheel",
            "In an administrator's PowerShell:\n"
            f"reg add {_FILE_SYSTEM} /v LongPathsEnabled /t REG_DWORD /d 1 /f",
        )


def _path(host: Host) -> Iterator[Finding]:
    def stub(name: str) -> Path | None:
        found = which(f"{name}.exe", host.environ)
        return found if found and is_windows_stub(found) else None

    bash = host.environ.get("BAZEL_SH", "").strip('"') or stub("bash")
    if bash and is_windows_stub(bash):
        yield Finding(
            "wsl-bash",
            "warning",
            f"{bash} starts WSL, which Bazel cannot use. woa's builds never see it, "
            "but a Bazel that you start yourself would take it",
            "Before you run Bazel by hand:\n"
            "woa toolchain env RECIPE --shell powershell | Out-String | Invoke-Expression",
        )
    if python := stub("python"):
        yield Finding(
            "python-store-alias",
            "warning",
            f"'python' is the Microsoft Store's alias, {python}. woa's builds never see it, "
            "but a configure.py that you run yourself would",
            "Turn off python.exe and python3.exe under App execution aliases:\n"
            "Start-Process ms-settings:advanced-apps",
        )


def _msys_shell(host: Host) -> Iterator[Finding]:
    guards = ("MSYS2_ARG_CONV_EXCL", "MSYS_NO_PATHCONV")
    if host.environ.get("MSYSTEM") and not any(map(host.environ.get, guards)):
        yield Finding(
            "msys-path-conversion",
            "warning",
            "this MSYS2 or Git Bash shell rewrites //labels and /options before woa sees them",
            "export MSYS_NO_PATHCONV=1 MSYS2_ARG_CONV_EXCL='*'",
        )


def _defender(host: Host) -> Iterator[Finding]:
    off = registry_value(rf"{_DEFENDER}\Real-Time Protection", "DisableRealtimeMonitoring")
    excluded = registry_value(rf"{_DEFENDER}\Exclusions\Paths", str(host.home)) is not None
    if registry_value(_DEFENDER, "IsServiceRunning") and not (off or excluded):
        yield Finding(
            "antivirus-scanning",
            "warning",
            f"Defender may scan, and so slow down or lock, each file built in {host.home}. "
            "Only an administrator can see whether that folder is excluded already",
            "If your policy allows it, in an administrator's PowerShell:\n"
            f"Add-MpPreference -ExclusionPath {powershell_string(str(host.home))}",
        )


def _java_trust(scope: Scope) -> Iterator[Finding]:
    variable = next(filter(scope.host.environ.get, _CA_BUNDLES), None)
    if variable and "javax.net.ssl.trustStore" not in scope.flags:
        yield Finding(
            "tls-interception",
            "warning",
            f"{variable} names certificates of your own. Bazel downloads with Java, "
            "which does not read that variable",
            "If a proxy re-signs TLS here, put its certificate in a Java trust store "
            "(keytool -importcert), and name that in your recipe, with forward slashes:\n"
            '[bazel]\nstartup = ["--host_jvm_args=-Djavax.net.ssl.trustStore=FILE"]',
        )


def _integrity_protection(host: Host) -> Iterator[Finding]:
    csrutil = which("csrutil", host.environ) or Path("/usr/bin/csrutil")
    if "status: enabled" in (answer(csrutil, "status") or ""):
        yield Finding(
            "macos-sip",
            "warning",
            "System Integrity Protection is on. It strips DYLD_LIBRARY_PATH whenever /bin/bash "
            "starts, so programs that the build makes may not find their libraries",
            "Agree to the edit of genrule-setup.sh if the recipe offers it. Failing that, "
            "start from the Recovery system and run:\ncsrutil disable",
        )
