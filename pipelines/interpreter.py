"""Two of Python's own settings, which would otherwise slow a run."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def seldom_collected() -> Iterator[None]:
    """The libraries make millions of lasting objects, which it would search again and again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def short_turns() -> Iterator[None]:
    """A thread that is back from a short query would wait 5 ms for one that is running Python."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0003)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
