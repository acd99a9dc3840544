"""The time by which services are waited for. Tests replace both functions, so that none sleeps."""

import time


def now() -> float:
    """Return the Unix time, which unlike a monotonic clock goes on while a laptop sleeps."""
    return time.time()


def sleep(seconds: float) -> None:
    time.sleep(seconds)
