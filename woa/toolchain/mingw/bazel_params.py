"""The files in which Bazel hands over a link's arguments. It quotes nothing in them."""

import os

from woa.toolchain.mingw.response_files import join_words, split_words
from woa.toolchain.mingw.tool import ToolContext


def become_with_params(tool: ToolContext, program: str, arguments: list[str]) -> int:
    """Run one of zig's programs so that it reads a path such as bazel-out/a'b.exe whole."""
    last = arguments[-1] if arguments else ""
    if not (last.startswith("@bazel-out/") and last.endswith(".params")):
        return tool.become(program, *arguments)
    with open(last[1:], encoding="utf-8", errors="surrogateescape") as file:
        text = file.read()
    if not any(mark in text for mark in " '\""):
        return tool.become(program, *arguments)

    import tempfile

    with tempfile.TemporaryDirectory(prefix="woa-params-") as scratch:
        quoted = os.path.join(scratch, "arguments")
        with open(quoted, "w", encoding="utf-8", errors="surrogateescape") as file:
            file.write(join_words(params_words(text)))
        return tool.run(program, "--rsp-quoting=posix", *arguments[:-1], f"@{quoted}")


def params_words(text: str) -> list[str]:
    """A line that names a file is one word. Any other is split: --linkopt="-a -b" relies on it."""
    words = []
    for line in text.splitlines():
        # Where Bazel does quote, as for a compilation, the quote or a backslash shows it.
        is_quoted = "\\" in line or line.startswith(("'", '"'))
        is_path = "bazel-out/" in line.partition(" ")[0] or os.path.exists(line)
        words += [line] if is_path and not is_quoted else split_words(line)
    return words
