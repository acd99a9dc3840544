"""The standard streams. Users' text must not steer a terminal, nor a model's print spoil a pipe."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any, BinaryIO, TextIO

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def visible(text: str) -> str:
    r"""Spell out control characters, as in \x1b."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


@contextmanager
def harmless_output() -> Iterator[None]:
    """Make all that is printed `visible`, except for piped standard output, which is data."""
    for stream in (sys.stdout, sys.stderr):
        # Windows would give a pipe or a file its code page, which lacks most characters.
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    with ExitStack() as stack:
        stack.enter_context(redirect_stderr(_escaping(sys.stderr)))
        if sys.stdout.isatty():
            stack.enter_context(redirect_stdout(_escaping(sys.stdout)))
        yield


@contextmanager
def reserved_stdout() -> Iterator[BinaryIO]:
    """Yield standard output, and send whatever else is printed there to standard error."""
    stream = sys.stdout.buffer
    with ExitStack() as stack:
        if sys.stdout is sys.__stdout__:
            # Never undone, as a C library may flush what it printed only at exit.
            stream = stack.enter_context(os.fdopen(os.dup(1), "wb"))
            os.dup2(2, 1)
        with redirect_stdout(sys.stderr):
            yield stream


def _escaping(stream: TextIO) -> TextIO:
    return io.TextIOWrapper(_Escaper(stream), "utf-8", "backslashreplace", "", write_through=True)


class _Escaper(io.BufferedIOBase):
    """It takes bytes, so that CSV, which is copied as bytes, passes through it too."""

    name = "<escaped>"

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def write(self, data: Any) -> int:
        self._stream.write(visible(self._decoder.decode(data)))
        self._stream.flush()
        return len(data)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno()
