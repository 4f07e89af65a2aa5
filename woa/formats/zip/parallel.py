"""Spreads packing and unpacking over the cores. zlib and hashlib let other threads run."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import chain
from typing import TypeVar

from woa.formats.zip.content import Content
from woa.formats.zip.layout import Member
from woa.formats.zip.reader import PIECE, ZipReader
from woa.system.host import this_host

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds a few megabytes, so this bounds the memory.
_MOST_THREADS = 32


def _thread_count() -> int:
    return min(this_host().cores, _MOST_THREADS)


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result, None, None]:
    """Map `work` over `items` on all cores, only a few items ahead of the reader."""
    threads = _thread_count()
    pool = ThreadPoolExecutor(threads)
    ahead: deque[Future[Result]] = deque()
    try:
        for item in items:
            ahead.append(pool.submit(work, item))
            if len(ahead) > threads + 8:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def visit_members(archive: ZipReader, visit: Callable[[int, Member], None]) -> None:
    """Call `visit` with every member and its number, the largest first, until one raises."""
    large = [(number, member) for number, member in enumerate(archive) if member.size > PIECE]
    small = ((number, member) for number, member in enumerate(archive) if member.size <= PIECE)
    members = chain(sorted(large, key=lambda pair: -pair[1].size), small)
    lock, stop = threading.Lock(), threading.Event()

    def work() -> None:
        try:
            while not stop.is_set():
                with lock:
                    pair = next(members, None)
                if pair is None:
                    return
                visit(*pair)
        finally:
            stop.set()

    threads = _thread_count() if archive.unpacked_size > PIECE else 1
    pool = ThreadPoolExecutor(threads)
    try:
        workers = [pool.submit(work) for _ in range(threads)]
        # An endless wait on Windows does not see Ctrl-C.
        while wait(workers, 0.2).not_done:
            pass
        for worker in workers:
            worker.result()
    finally:
        stop.set()
        # After Ctrl-C, a worker ends when it finds the archive closed.
        pool.shutdown(wait=False)


def check_members(archive: ZipReader) -> None:
    """Unpack everything, as `unzip -t` does."""
    visit_members(archive, lambda _, member: Content(archive, member).check())
