"""Work on a long list in batches, on all the processor's cores."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import chain, islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

from cefrlp.progress import track

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 6  # Python's own share of the work runs on one core, and holds any more back
_FEWEST_BATCHES = 4
_AHEAD = 3  # batches
_SPARE = 1  # threads, which use a core while another waits for its turn at Python
_WORTH_A_BAR = 64  # items
_TURN = 0.0003  # seconds
_WORKER = "cefrlp-batches"


def in_batches(
    work: Callable[[Sequence[T]], Iterable[R]], items: Sequence[T], size: int, description: str
) -> list[R]:
    """`work`'s result for each item, in order. With a `description`, a bar shows the time left.

    Batches run side by side, which gains as far as `work` is native code, such as an encoder's.
    """
    is_nested = threading.current_thread().name.startswith(_WORKER)
    batches = _batches(items, size if is_nested else _shared_out(items, size))
    if len(batches) < 2 or is_nested:
        return list(chain.from_iterable(map(work, batches)))
    with _sharing_the_cores():
        done: Iterable[Iterable[R]] = _side_by_side(work, batches)
        if description and len(items) > _WORTH_A_BAR:
            done = track(done, description, len(batches))
        return list(chain.from_iterable(done))


def in_rounds(
    work: Callable[[Sequence[T]], Iterable[R]], rounds: Iterable[Sequence[T]], size: int
) -> Iterator[list[R]]:
    """`in_batches` for each round. A few more batches are drawn before a round's results are given.

    An empty round waits for results, since they may give more to draw. With none left, it ends.
    """
    count, waiting = _thread_count(), deque[list[Future[Iterable[R]]]]()
    pool = ThreadPoolExecutor(count + _SPARE, _WORKER)

    def first() -> list[R]:
        return [result for future in waiting.popleft() for result in future.result()]

    try:
        with _sharing_the_cores():
            for items in rounds:
                if items:
                    waiting.append([])
                    for batch in _batches(items, size):
                        waiting[-1].append(pool.submit(work, batch))
                        if count == 1:
                            wait(waiting[-1])
                elif waiting:
                    yield first()
                else:
                    break
                while sum(map(len, islice(waiting, 1, None))) >= _AHEAD:
                    yield first()
            while waiting:
                yield first()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _sharing_the_cores() -> Iterator[None]:
    """A thread that is back from native code must not wait long for one that runs Python."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_TURN)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        sys.setswitchinterval(usual)


def _shared_out(items: Sequence[T], size: int) -> int:
    """A short list has smaller batches. The cores have no say, lest they change the results."""
    return max(min(size, len(items) // _FEWEST_BATCHES), size // 3, 1)


def _batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[first : first + size] for first in range(0, len(items), size)]


def _side_by_side(work: Callable[[T], R], batches: Sequence[T]) -> Iterator[R]:
    """Few batches wait at a time, so that an error or Ctrl-C ends the run at once."""
    count = _thread_count()
    waiting: deque[Future[R]] = deque()
    with ThreadPoolExecutor(count, _WORKER) as pool:
        for batch in batches:
            waiting.append(pool.submit(work, batch))
            if len(waiting) > count + 1:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _thread_count() -> int:
    """OMP_NUM_THREADS limits it, as it does for NumPy and PyTorch."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return min(int(asked), _MOST_THREADS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)
