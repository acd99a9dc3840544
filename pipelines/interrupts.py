"""Ctrl-C, wherever it lands."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

ON_CTRL_C: set[Callable[[], None]] = set()
"""What `prompt_interrupts` calls, from another thread."""


@contextmanager
def interruptible() -> Iterator[None]:
    """Inside a query, DuckDB swallows Ctrl-C and raises an error that says only this."""
    try:
        yield
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from error
        raise


@contextmanager
def prompt_interrupts() -> Iterator[None]:
    """Watch for Ctrl-C on a thread, as DuckDB sometimes sees it only when a query has ended."""
    if threading.current_thread() is not threading.main_thread():  # which alone has signals
        yield
        return
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    threading.Thread(target=_watch, args=[reader], daemon=True).start()
    earlier = signal.set_wakeup_fd(writer.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        writer.close()


def _watch(signals: socket.socket) -> None:
    with signals:
        while number := signals.recv(1):
            if number[0] == signal.SIGINT:
                for stop in list(ON_CTRL_C):
                    stop()
