"""Work in threads."""

import threading
from functools import partial

import pytest

from woa.system.threads import Batch, in_parallel


def test_functions_run_side_by_side_and_results_keep_their_order():
    together = threading.Barrier(3, timeout=60)

    def meet(value):
        together.wait()
        return value

    assert in_parallel([partial(meet, n) for n in range(6)], 3) == list(range(6))


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        in_parallel([lambda: 1, lambda: 1 / 0], 2)


def test_a_stuck_function_is_not_waited_for_and_those_behind_it_never_start():
    started, release, ran = threading.Event(), threading.Event(), []
    batch = Batch([lambda: (started.set(), release.wait(60))[1], partial(ran.append, 1)])
    assert started.wait(60) and list(batch.outcomes(0.01)) == []
    batch.close()
    release.set()
    assert (list(batch.outcomes()), ran) == ([(0, True)], [])
