"""Work that may block for ever, such as writing to a reader that has stalled."""

import threading
import time
from collections.abc import Callable

# On Windows a longer wait does not see Ctrl-C.
_SLICE = 0.2


class Background:
    """A function that runs in a thread, which does not keep woa from ending."""

    def __init__(self, function: Callable[[], int]) -> None:
        self._outcome: int | Exception = 0
        self._done = threading.Event()
        threading.Thread(target=self._run, args=(function,), daemon=True).start()

    def ends_within(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0 and not self._done.wait(min(left, _SLICE)):
            pass
        return self._done.is_set()

    def result(self) -> int:
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def _run(self, function: Callable[[], int]) -> None:
        try:
            self._outcome = function()
        except Exception as error:
            self._outcome = error
        self._done.set()
