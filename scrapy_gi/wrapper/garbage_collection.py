"""Keeping Python's garbage collector from slowing down learning, and from stalling a crawl's event loop meanwhile."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

_NEVER = 2**31 - 1
#: The threshold to go back to, once for each learning run under way: a process may run several crawls.
_usual: list[int] = []
_lock = Lock()


@contextmanager
def full_collections_put_off() -> Iterator[None]:
    """Put off full collections, which stop every thread to pass over the learner's tree and find no garbage there.

    Young objects are still collected.
    """
    with _lock:
        young, middle, old = gc.get_threshold()
        _usual.append(_usual[0] if _usual else old)
        gc.set_threshold(young, middle, _NEVER)
    try:
        yield
    finally:
        with _lock:
            old = _usual.pop()
            if not _usual:
                gc.set_threshold(*gc.get_threshold()[:2], old)
