"""The limits past which a page is refused. They lie well above real pages, and never change a result."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf

from scrapy_gi.errors import PageRefused

MAX_CHARACTERS = 32_000_000
MAX_TAGS = 2_000_000
MAX_SPANNED_CELLS = 500_000
#: Lists are looked for this many keys deep in JSON or XML.
MAX_DATA_DEPTH = 32
#: The most columns, and parts in all, that one record of a list may have.
MAX_COLUMNS = 500
MAX_PARTS = 5_000
#: CPU seconds for learning from one sample, and more for each million characters in it.
MAX_SECONDS = 15.0
MAX_SECONDS_A_MILLION = 3.0

#: When learning must end: at the earliest by the wall clock, which is much cheaper to read, and by the CPU clock.
_deadline: ContextVar[tuple[float, float]] = ContextVar("deadline", default=(inf, inf))


@contextmanager
def learning_from(url: str, characters: int) -> Iterator[None]:
    """Starts the clock, which counts this thread's CPU time, and names the page in a refusal."""
    seconds = MAX_SECONDS + MAX_SECONDS_A_MILLION * characters / 1e6
    token = _deadline.set((time.monotonic() + seconds, time.thread_time() + seconds))
    try:
        yield
    except PageRefused as error:
        raise PageRefused(f"{url}: {error}") from None
    finally:
        _deadline.reset(token)


def check_time() -> None:
    wall, cpu = _deadline.get()
    if time.monotonic() > wall and time.thread_time() > cpu:
        raise PageRefused(
            f"learning ran past its limit of {MAX_SECONDS:g} s and {MAX_SECONDS_A_MILLION:g} s a million characters"
        )
