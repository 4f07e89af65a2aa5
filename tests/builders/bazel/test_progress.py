import pytest

from woa.builders.bazel.progress import follow
from woa.system.progress import Task


class Seen(Task):
    counts = None

    def update(self, done=None, total=None, detail=None):
        self.counts = (done, total)


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("[18 / 22] Compiling kernels/describe.cc; 6s linux-sandbox", (18, 22)),
        ("[1,234 / 12,345] 2 actions running", (1234, 12345)),
        ("(10:41:07) [1.234 / 12\u202f345] checking cached actions", (1234, 12345)),
        ("Analyzing: target //x (1 packages loaded)", (None, None)),
        ("x.cc:1: note: a[1 / 2]", None),
    ],
)
def test_the_action_count(line, counts):
    follow(task := Seen(), line)
    assert task.counts == counts
