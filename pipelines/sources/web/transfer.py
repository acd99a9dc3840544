"""A download in progress, which goes on from where it broke, in this run or a later one."""

from pathlib import Path

from requests import Response

from pipelines.sources.web import replies
from pipelines.sources.web.errors import Transient
from pipelines.sources.web.fetcher import Fetcher

DOWNLOAD_LIMIT = 3 * 10**9


class Transfer:
    """Beside the bytes is the version that they are of: the file's ETag, or else its date."""

    def __init__(self, fetcher: Fetcher, url: str, target: Path) -> None:
        self._fetcher, self._url, self._name = fetcher, url, target.name
        self.file = target.with_name(f".{target.name}.partial")
        self._version = target.with_name(f".{target.name}.version")
        self._can_go_on = self._version.exists()

    def complete(self) -> None:
        """Fetch the rest. A try that got further than those before it uses up no retry."""
        while True:
            before = self._size()
            try:
                return self._fetcher.client.retrying(self._go_on)
            except Transient:
                if self._size() <= before or not self._fetcher.network.retries:
                    raise

    @property
    def is_worth_keeping(self) -> bool:
        """Without a version, a later run could not tell that the file is still the same."""
        return self._version.exists() and self._size() > 0

    def discard(self) -> None:
        self._can_go_on = False
        self._version.unlink(missing_ok=True)
        self.file.unlink(missing_ok=True)

    def _size(self) -> int:
        return self.file.stat().st_size if self.file.exists() else 0

    def _go_on(self) -> None:
        # The last byte is asked for again, as a range that starts at the file's end is an error.
        start = max(self._size() - 1, 0) if self._can_go_on else 0
        headers = {"Accept-Encoding": "identity"}
        if start:
            headers["Range"] = f"bytes={start}-"
            if self._version.exists():
                headers["If-Range"] = self._version.read_text("latin-1")
        with self._fetcher.client.open(self._url, headers=headers) as reply:
            # Many servers call a .gz file an encoding of its contents, but the file is wanted.
            decode = "Content-Encoding" in reply.headers and not self._name.endswith(".gz")
            if reply.status_code == 200:  # the server has no ranges, or a newer file
                start = 0
                self._begin(reply, decode)
            elif decode or not reply.headers.get("Content-Range", "").startswith(f"bytes {start}-"):
                self.discard()
                raise Transient("the server sent another part of the file than was asked for")
            self._write(reply, start, decode)

    def _begin(self, reply: Response, decode: bool) -> None:
        self.discard()
        self.file.touch()
        self._can_go_on = not decode  # a range counts bytes as they are sent
        if self._can_go_on and (version := _version_of(reply)):
            self._version.write_text(version, "latin-1")

    def _write(self, reply: Response, start: int, decode: bool) -> None:
        left, timeout = reply.raw.length_remaining, self._fetcher.network.timeout
        total = None if left is None else start + left
        with self.file.open("rb+") as file:
            file.seek(start)
            for chunk in replies.chunks(reply, DOWNLOAD_LIMIT - start, timeout, decode=decode):
                file.write(chunk)
                done = start + reply.raw.tell()
                self._fetcher.watcher.advance(f"downloading {self._name}", done, total)


def _version_of(reply: Response) -> str | None:
    tag = reply.headers.get("ETag", "")
    is_strong = tag and not tag.startswith("W/")  # If-Range takes no weak one
    return tag if is_strong else reply.headers.get("Last-Modified")
