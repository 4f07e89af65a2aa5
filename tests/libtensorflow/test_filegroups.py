"""The script that reads lists of files from TensorFlow's BUILD files."""

import sys

from tests.support.cache import call
from woa.system.files import write_file
from woa.system.resources import PACKAGE

BUILD = """\
load("//:macros.bzl", "tf_cc_test")
filegroup(
    name = "all",
    srcs = ["a.cc", "a.h", ":generated", "//other:alias"] + glob(["**/x*"], exclude = ["*_test.cc"])
        + select({"//:android": ["android.cc"], "//conditions:default": ["default.cc"]}),
)
genrule(name = "generated", srcs = ["a.proto"], outs = ["a.pb.cc"])
[tf_cc_test(name = it, srcs = unknown(it)) for it in TESTS]
"""
OTHER = 'alias(name = "alias", actual = ":lib")\ncc_library(name = "lib", srcs = ["b.cc"])\n'


def test_a_label_stands_for_the_files_that_bazel_would_compile(tmp_path):
    empty = ["x.cc", "x_test.cc", "folder/x.cc", "package/x.cc", "package/BUILD"]
    files = {"top/BUILD": BUILD, "other/BUILD": OTHER} | {f"top/{name}": "" for name in empty}
    for name, text in files.items():
        write_file(tmp_path / name, text)

    script = PACKAGE / "recipes/libtensorflow/filegroups.py"
    listed = call(sys.executable, script, tmp_path, "//top:all", "//other:lib").split()

    assert listed == ["other/b.cc", "top/a.cc", "top/default.cc", "top/folder/x.cc", "top/x.cc"]
