"""Debian's copy of TensorFlow 2.14.1, made ready for Bazel 4.2 and for a build with no network."""

import re
import shutil

from tests.support.debian_sources import upstream_source

# The tree's packages load macros from these, whatever is built.
_LOADED = (
    *("bazel_skylib", "com_github_grpc_grpc", "com_google_protobuf"),
    *(f"local_config_{name}" for name in ("cuda", "rocm", "tensorrt", "remote_execution")),
    *("build_bazel_rules_android", "build_bazel_rules_apple", "io_bazel_rules_closure"),
    "pybind11_bazel",
)
_LOAD = re.compile(r'^load\(\s*"@(\w+)//([\w/]*):([\w./]+)",([^)]*)\)', re.MULTILINE)


def tree_for_bazel_4(tree, repositories):
    """Make the tree. Its WORKSPACE names `repositories`, which are folders, and stand-ins."""
    shutil.copytree(upstream_source("tensorflow", "sid"), tree, symlinks=True)
    _take_out_later_bazels(tree)
    stand_ins = {name: tree / "stand_ins" / name for name in _LOADED if name not in repositories}
    _write_stand_ins(tree, stand_ins)
    lines = ['workspace(name = "org_tensorflow")']
    for name, folder in (repositories | stand_ins).items():
        (folder / "WORKSPACE").write_text("")
        lines.append(f'local_repository(name = "{name}", path = "{folder}")')
    (tree / "WORKSPACE").write_text("\n".join(lines) + "\n")
    return tree


def _take_out_later_bazels(tree):
    lines = (tree / ".bazelrc").read_text().splitlines(keepends=True)
    kept = [line for line in lines if "link_static_libraries_once" not in line]
    (tree / ".bazelrc").write_text("".join(kept))
    rules = tree / "tensorflow/tsl/platform/default/rules_cc.bzl"
    alias = "_cc_shared_library = native.cc_shared_library"
    rules.write_text(rules.read_text().replace(alias, "def _cc_shared_library(**k): pass"))


def _write_stand_ins(tree, folders):
    """Every symbol that the tree loads from them is a macro that does nothing."""
    symbols = {}
    for file in (*tree.rglob("*.bzl"), *tree.rglob("*BUILD")):
        for repository, package, name, loaded in _LOAD.findall(file.read_text(errors="replace")):
            if repository in folders:
                path = folders[repository] / package / name
                symbols.setdefault(path, set()).update(re.findall(r'"(\w+)"', loaded))
    for path, names in symbols.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        (path.parent / "BUILD").touch()
        path.write_text("".join(map(_macro, sorted(names))))


def _macro(name):
    if name == "BuildSettingInfo":
        return f"{name} = provider()\n"
    if name.startswith("if_"):
        return f"def {name}(if_true, if_false = []): return if_false\n"
    if name == "selects":
        return (
            "def _group(**k): pass\n"
            "def _with_or(cases, **k): return cases.get('//conditions:default', [])\n"
            "selects = struct(config_setting_group = _group, with_or = _with_or)\n"
        )
    return f"def {name}(*a, **k): return []\n"
