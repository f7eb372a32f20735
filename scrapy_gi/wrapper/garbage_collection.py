"""Keeping the freeing of memory from slowing down learning and crawling, and from stalling the event loop."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

#: Thresholds for the three generations. A page's records are freed before this many new objects have built up, so
#: they are no longer passed over, and no longer grow old and cause full collections.
WHILE_CRAWLING = (20_000, 0, 0)
#: A collection stops every thread to pass over the learner's tree, and finds no garbage there. A usual sample's tree
#: has been freed again before the first threshold is reached.
WHILE_LEARNING = (200_000, 0, 2**31 - 1)

#: The program's own thresholds, and those of each block under way: a process may run several crawls.
_asked: list[tuple[int, ...]] = []
_lock = Lock()


@contextmanager
def fewer_collections(thresholds: tuple[int, int, int]) -> Iterator[None]:
    """Raise the collector's thresholds to at least these, until the block ends."""
    with _lock:
        _asked.extend([thresholds] if _asked else [gc.get_threshold(), thresholds])
        _apply()
    try:
        yield
    finally:
        with _lock:
            del _asked[_asked.index(thresholds, 1)]
            _apply()
            if len(_asked) == 1:
                _asked.clear()


def keep_freed_memory() -> None:
    """Keep glibc from giving each page's memory back to the system, only to ask for it again for the next page.

    It keeps twice as much as the largest block that has been freed. This block is never touched, so it costs nothing.
    """
    bytes(16 << 20)


def _apply() -> None:
    if _asked[0][0]:  # A first threshold of 0 means that the program has turned collection off.
        gc.set_threshold(*map(max, zip(*_asked, strict=True)))
