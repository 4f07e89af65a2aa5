import random

from woa.toolchain.mingw.bazel_params import params_words
from woa.toolchain.mingw.response_files import join_words, split_words


def test_paths_stay_whole_and_options_are_split(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Sam's own.a").touch()
    whole = ["bazel-out/a'b.exe", "-Wl,--out-implib=bazel-out/a b'.lib", "Sam's own.a"]
    others = ["-L bazel-out/x", "'bazel-out/c d.o'", "bazel-out/e\\ f.o"]
    words = ["-L", "bazel-out/x", "bazel-out/c d.o", "bazel-out/e f.o"]
    assert params_words("\r\n".join(whole + others)) == whole + words


def test_any_output_path_reaches_the_tool():
    chance = random.Random(1)
    for _ in range(300):
        paths = ["bazel-out/" + "".join(chance.choices("a '\"$é@", k=6)) for _ in range(3)]
        assert split_words(join_words(params_words("\n".join(paths)))) == paths
