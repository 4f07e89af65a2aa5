from pathlib import Path

import pytest

from tests.support.cli import woa
from woa.cli.main import execute


@pytest.mark.parametrize(
    ("system", "name"),
    [
        ("cmake", "toolchain.cmake"),
        ("meson", "cross.ini"),
        ("autotools", "config.site"),
        ("bazel", "WORKSPACE"),
        ("bazel", "MODULE.bazel"),
        ("bazel", "BUILD.bazel"),
    ],
)
def test_a_projects_own_files_are_left_alone(tmp_path, home, capsys, system, name):
    (tmp_path / name).write_text("mine")

    assert execute(["toolchain", "export", system, "-o", str(tmp_path)]) == 2

    assert "Choose another folder" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]
    assert not list(home.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["toolchain", "export", "make", "-o", "out"], "make"),
        (["toolchain", "export", "cmake", "-o", __file__], "is not a folder"),
        (["toolchain", "export", "cmake", "-o", "out", "--device", "phone"], "unknown device"),
        (["cc", "--sdk"], "--sdk needs a value"),
        (["c++", "--flavour=gcc", "a.cc"], "unknown flavour"),
    ],
)
def test_bad_usage_is_refused_before_any_work(home, capsys, arguments, message):
    assert execute(arguments) == 2
    assert message in capsys.readouterr().err
    assert not list(home.iterdir())


@pytest.mark.slow
def test_exporting_again_keeps_what_the_user_has_edited_or_put_there(tmp_path, shared_home):
    command = ["toolchain", "export", "meson", "-o", tmp_path, "--json"]
    file, runner = map(Path, woa(*command).json["files"])
    exported = file.read_text(), runner.read_text()
    file.write_text(exported[0] + "# mine\n")
    runner.write_text("mine")

    woa(*command)

    assert (file.read_text(), runner.read_text()) == exported
    assert Path(f"{file}.orig").read_text().endswith("# mine\n")
    assert Path(f"{runner}.orig").read_text() == "mine"


def test_help_lists_the_compilers(capsys):
    execute(["--help"])
    assert "Compile and link C++" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("system", "name"),
    [
        *(("cmake", name) for name in ("a;b", 'a"b', "a${b}", "a\\b", "a|b")),
        *(("meson", name) for name in ("a'''b", "@DIRNAME@")),
        ("autotools", "a:b"),
        ("bazel", "a\nb"),
    ],
)
def test_a_path_that_the_build_system_misreads_is_refused(tmp_path, home, system, name):
    for folder, woa_home in ((tmp_path / name, home), (tmp_path / "out", tmp_path / name)):
        command = ["toolchain", "export", system, "-o", folder, "--json"]
        assert woa(*command, env={"WOA_HOME": woa_home}, code=2).error_id == "unsafe-path"
        assert not (folder.exists() or (tmp_path / name).exists())


@pytest.mark.parametrize(
    ("builder", "name"),
    [("cmake", "a;b"), ("cmake", 'a"b'), ("meson", "a|b"), ("autotools", "a b")],
)
def test_preflight_refuses_such_a_home_for_a_recipe(tmp_path, builder, name):
    (tmp_path / "woa.toml").write_text(f"[{builder}]\n")
    command = ["build", tmp_path, "--json", "--offline"]
    report = woa(*command, env={"WOA_HOME": tmp_path / name}, code=1).json
    assert "unsafe-path" in [finding["id"] for finding in report["findings"]]
