import os
import shutil
from dataclasses import replace

import pytest

from tests.support.cache import conda_environment
from tests.support.visual_studio import (
    SDK,
    TOOLS,
    lay_out_sdk,
    lay_out_vc,
    register_instance,
    script,
)
from woa.errors import WoaError
from woa.system.host import named_host
from woa.system.visual_studio import (
    find_visual_studio,
    find_windows_sdk,
    installer_folder,
    system_program,
    usual_vc,
    vcvars_environment,
    visual_studio_at,
)
from woa.system.visual_studio_installer import install_visual_studio


def test_the_instance_with_the_arm64_tools_wins(bare):
    bare.with_visual_studio(2019, "BuildTools").with_visual_studio(2019, "Community", arm64=False)
    bare.with_visual_studio(2022, arm64=False).with_visual_studio(2015)
    assert find_visual_studio(bare.host).root.name == "BuildTools"
    assert find_visual_studio(bare.host, 2022).year == 2022
    assert find_visual_studio(bare.host, 2015).vc.parent.name == "Microsoft Visual Studio 14.0"
    assert find_visual_studio(bare.host, 2017) is None
    assert find_visual_studio(replace(bare.host, live=False)) is None
    assert find_visual_studio(replace(bare.host, os="linux")) is None


def test_versions_are_compared_as_numbers(kit):
    vc = find_visual_studio(kit.host).vc
    lay_out_vc(vc, "14.9.99999")
    assert find_visual_studio(kit.host).tools.name == TOOLS[2019]
    assert visual_studio_at(vc).year == 2019
    # Other products leave folders of an SDK that is not installed.
    sdk = find_windows_sdk(kit.host)
    (sdk.root / "Include/10.0.26100.0/ucrt").mkdir(parents=True)
    assert find_windows_sdk(kit.host).version == SDK


@pytest.mark.parametrize("body", ["exit 87", "echo nonsense", "echo '[{}]'", "echo 5"])
def test_a_broken_vswhere_finds_nothing(kit, body):
    script(installer_folder(kit.host) / "vswhere.exe", body)
    assert kit.verdicts() == {"visual-studio-missing": "error"}


def test_usual_folders():
    host = named_host("windows-x64")
    assert [str(usual_vc(host, year)) for year in (2015, 2019, 2022, 2026)] == [
        r"C:\Program Files (x86)\Microsoft Visual Studio 14.0\VC",
        r"C:\Program Files (x86)\Microsoft Visual Studio\2019\Community\VC",
        r"C:\Program Files\Microsoft Visual Studio\2022\Community\VC",
        r"C:\Program Files\Microsoft Visual Studio\18\Community\VC",
    ]
    tools = r"C:\Program Files (x86)\Microsoft Visual Studio\18\BuildTools\VC"
    assert str(usual_vc(host, 2026, "BuildTools")) == tools


def test_the_stand_in_answers_vcvars(kit):
    made = vcvars_environment(kit.host, find_visual_studio(kit.host).vc, ["x86_arm64"], {"a": "é"})
    assert (made["A"], made["VSCMD_ARG_TGT_ARCH"]) == ("é", "arm64")


def test_the_wrong_year_is_listed_beside_the_command_for_the_right_one(bare):
    finding = bare.with_visual_studio(2022).findings()["visual-studio-missing"]
    assert "Found: 2022 (17.14" in finding.message
    assert finding.fix.splitlines()[1] == (
        "winget install --id Microsoft.VisualStudio.2019.BuildTools --exact --source winget "
        "--override '--wait --passive --norestart "
        "--add Microsoft.VisualStudio.Component.VC.Tools.x86.x64 "
        "--add Microsoft.VisualStudio.Component.VC.Tools.ARM64 "
        "--add Microsoft.VisualStudio.Component.Windows10SDK.19041'"
    )


@pytest.mark.parametrize(
    ("pattern", "id"),
    [
        ("vcvarsall.bat", "msvc-not-found"),
        ("undname.exe", "msvc-not-found"),
        ("MSVC", "msvc-not-found"),
        ("HostX64/arm64/link.exe", "arm64-tools-missing"),
        ("lib/arm64", "arm64-tools-missing"),
        ("um/arm64", "windows-sdk-missing"),
        ("rc.exe", "windows-sdk-missing"),
        ("Windows Kits", "windows-sdk-missing"),
    ],
)
def test_each_missing_part_has_the_command_that_adds_it(kit, pattern, id):
    (path,) = kit.folder.rglob(pattern)
    path.rename(kit.folder / "taken")
    finding = kit.findings()[id]
    assert finding.severity == "error"
    assert "setup.exe' modify --installPath '" in finding.fix


def test_bazel_takes_the_highest_tools_even_if_only_older_ones_have_arm64(kit):
    lay_out_vc(find_visual_studio(kit.host).vc, "14.29.40000", arm64=False)
    assert "14.29.40000" in kit.findings()["arm64-tools-missing"].message


def test_layouts_that_bazel_misreads(bare):
    bare.with_visual_studio(2022)
    year = "visual-studio.year = 2022\n"
    assert bare.verdicts(year) == {"vs2022-layout": "error"}
    five = year + bare.own("bazel", version="5.1.1")
    assert "vs2022-layout" not in bare.findings(five)
    (find_visual_studio(bare.host).vc / "vcpkg").mkdir()
    assert "vcpkg" in bare.findings(five)["vs2022-layout"].message
    assert "vs2022-layout" not in bare.findings(year + bare.own("bazel", version="6.6.0"))


def test_a_folder_that_the_recipe_names(kit):
    vc = kit.folder / "vs2019-x64/VC"
    assert kit.verdicts(f"visual-studio.path = '{vc}'") == {"visual-studio-missing": "error"}
    lay_out_vc(vc, "14.23.28105")
    assert kit.verdicts(f"visual-studio.path = '{vc}'") == {
        "x64-in-install-path": "error",
        "msvc-too-old": "error",
    }


def test_a_version_of_the_tools_that_is_not_installed(kit):
    finding = kit.findings('env.BAZEL_VC_FULL_VERSION = "14.29.30036"')["msvc-not-found"]
    assert TOOLS[2019] in finding.fix
    assert kit.findings(f'env.BAZEL_VC_FULL_VERSION = "{TOOLS[2019]}"') == {}


def test_headers_that_refuse_the_clang(kit):
    header = find_visual_studio(kit.host).tools / "include/yvals_core.h"
    header.write_text("#if __clang_major__ < 11\n")
    assert kit.findings() == {}
    header.write_text("#if __clang_major__ < 17\n")
    assert kit.verdicts() == {"clang-too-old-for-stl": "error"}
    assert kit.findings(flags=("--copt=-D_ALLOW_COMPILER_AND_STL_VERSION_MISMATCH",)) == {}


def test_the_installer_is_judged_by_the_files_that_it_leaves(bare):
    with pytest.raises(WoaError, match="winget is not on PATH"):
        install_visual_studio(bare.host, 2019, ["x64", "arm64"])
    winget = script(bare.folder / "path/winget", "exit 0")
    with pytest.raises(WoaError, match="still lacks"):
        install_visual_studio(bare.host, 2019, ["x64", "arm64"])
    root = bare.folder / "vs"
    lay_out_vc(root / "VC", TOOLS[2019])
    register_instance(bare.folder, root, "16.11.0.0")
    programs = bare.folder / "Program Files (x86)"
    script(winget, f"{shutil.which('mv')} '{programs}' '{bare.environ['PROGRAMFILES(X86)']}'")
    install_visual_studio(bare.host, 2019, ["x64", "arm64"])
    assert not os.path.exists(programs)


def test_visual_studio_2026(bare):
    recipe = {"text": "visual-studio.year = 2026", "extends": "tensorflow-next"}
    _, command, without_winget = bare.findings(**recipe)["visual-studio-missing"].fix.splitlines()
    assert command.startswith("winget install --id Microsoft.VisualStudio.BuildTools --exact")
    assert "VC.Tools.ARM64" in command and "Windows11SDK.26100" in command
    assert "https://aka.ms/vs/18/stable/vs_buildtools.exe" in without_winget

    bare.with_visual_studio(2022).with_visual_studio(2026)
    lay_out_sdk(bare.folder, "10.0.26100.0")

    # LLVM's installer needs 7-Zip, which this machine lacks.
    assert bare.findings(**recipe).keys() == {"tool-missing"}
    project = bare.project(**recipe)
    assert project.toolset.vc.parts[-3:] == ("18", "Community", "VC")
    assert visual_studio_at(project.toolset.vc).year == find_visual_studio(bare.host).year == 2026
    assert "BAZEL_WINSDK_FULL_VERSION" not in project.environment.variables()


def sdk_for_bazel(project):
    return project.environment.of_tools(["bazel"]).get("BAZEL_WINSDK_FULL_VERSION")


@pytest.mark.parametrize("arch", ["arm64", "x64"])
def test_2019_gets_the_highest_sdk_that_it_can_compile(kit, arch):
    kit.change(arch=arch)
    for version in ("10.0.22000.0", "10.0.26100.0", "10.0.28000.0"):
        lay_out_sdk(kit.folder, version)
    lay_out_sdk(kit.folder, "10.0.22621.0", targets=["x64"])

    project = kit.project()

    assert sdk_for_bazel(project) == "10.0.22000.0"
    assert project.environment.vcvars == ["x86_arm64", "10.0.22000.0"]
    assert kit.findings() == {}
    next(kit.folder.rglob("10.0.22000.0/x64/rc.exe")).unlink()
    assert "SDK 10.0.22000.0" in kit.findings()["windows-sdk-missing"].message


@pytest.mark.parametrize("arch", ["arm64", "x64"])
def test_2019_with_only_a_newer_sdk(kit, arch):
    kit.change(arch=arch)
    shutil.rmtree(find_windows_sdk(kit.host).root)
    lay_out_sdk(kit.folder, "10.0.26100.0")

    finding = kit.findings()["windows-sdk-missing"]

    assert finding.severity == "error" and "cannot compile" in finding.message
    assert "modify" in finding.fix and "Windows10SDK.19041" in finding.fix
    assert sdk_for_bazel(kit.project()) == SDK


def test_a_recipe_may_name_the_sdk_or_leave_it_to_vcvarsall(kit):
    lay_out_sdk(kit.folder, newest := "10.0.26100.0")
    for text in (
        f'env.bazel_winsdk_full_version = "{newest}"',
        f'visual-studio.vcvars = ["x86_arm64", "{newest}"]',
    ):
        project = kit.project(text)
        assert (sdk_for_bazel(project), project.environment.vcvars) == (
            newest,
            ["x86_arm64", newest],
        )
        assert kit.findings(text) == {}
        absent = kit.findings(text.replace("26100", "22621"))["windows-sdk-missing"]
        assert "names the Windows SDK 10.0.22621.0" in absent.message
    for text in ('env.BAZEL_WINSDK_FULL_VERSION = ""', 'target = "windows-x64"'):
        project = kit.project(text)
        assert (sdk_for_bazel(project), project.environment.vcvars) == (None, ["x86_arm64"])


def test_a_plan_that_installs_visual_studio_names_what_the_installer_makes(bare):
    planned = bare.project(install_visual_studio=True)
    assert (
        planned.toolset.vc.parts[-3:] == ("2019", "BuildTools", "VC")
        and planned.environment.windows_sdk == SDK
    )


@pytest.mark.slow
def test_adding_to_an_instance_asks_for_an_administrator(bare):
    """Real PowerShell reads the command. Only Start-Process is played, as Linux has no RunAs."""
    bare.with_visual_studio(edition="Zoë's $tools", arm64=False)
    pwsh = conda_environment("powershell", "powershell") / "bin/pwsh"
    (bare.folder / "start.ps1").write_text(
        "function Start-Process($FilePath, $ArgumentList, $Verb, [switch]$Wait, [switch]$PassThru)"
        f"{{ $FilePath, $ArgumentList, $Verb, $Wait | Set-Content '{bare.folder}/started';"
        " @{ ExitCode = 42 } }"
    )
    quiet = "POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off"
    start = f"""{quiet} exec '{pwsh}' "$1" "$2" ". '{bare.folder}/start.ps1'; $3" """
    script(system_program(bare.host, "WindowsPowerShell/v1.0/powershell.exe"), start)

    with pytest.raises(WoaError, match="exit code 42"):
        install_visual_studio(bare.host, 2019, ["x64", "arm64"])

    program, arguments, *how = (bare.folder / "started").read_text().splitlines()
    assert program == str(installer_folder(bare.host) / "setup.exe") and how == ["RunAs", "True"]
    root = find_visual_studio(bare.host).root
    assert arguments.startswith(f'modify --installPath "{root}" --passive')
