"""Sharing training's work among the cores. NumPy lets other threads run while it computes."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

S = TypeVar("S")
T = TypeVar("T")
THREADS = min(os.cpu_count() or 1, 4)
AT_ONCE = 24  # results wait for their turn in memory


def shared(work: Callable[[S], T], items: Iterable[S]) -> Iterator[T]:
    """`map`, in threads. For the same result every time, `work` must not share random numbers."""
    waiting = iter(items)
    with ThreadPoolExecutor(THREADS) as threads:
        while some := list(islice(waiting, AT_ONCE)):
            yield from threads.map(work, some)
