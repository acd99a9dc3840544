"""What has been fetched, kept under the home folder for every study. Plain files:

_fetched/v1/HOST-DIGEST/        what came from one base URL
    downloads/NAME              a file, as served
    SOURCE/KEY.page.gz          a line of JSON (url, fetched_at, found), then the page as served
_fetched/v1/HOST.wait           the Unix time before which the host asked not to be called

A change to this layout takes a new version folder.
"""

import gzip
import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, urlsplit

from pipelines.disk import taking_turns, whole_or_nothing
from recsys.errors import Problem


@dataclass(frozen=True)
class Page:
    url: str
    body: bytes | None
    """None if there is no such page."""
    fetched_at: datetime = field(default_factory=lambda: datetime.now(UTC))


@dataclass(frozen=True)
class Shelf:
    """One kind of thing from one base URL."""

    folder: Path

    def __contains__(self, key: str) -> bool:
        return self.file(key).exists()

    def file(self, key: str) -> Path:
        return self.folder / f"{quote(key, safe='')}.page.gz"

    def get(self, key: str) -> Page:
        try:
            head, _, body = gzip.decompress(self.file(key).read_bytes()).partition(b"\n")
            about = json.loads(head)
        except (gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
            raise Problem(f"{self.file(key)} is damaged; delete it to fetch it again") from error
        when = datetime.fromisoformat(about["fetched_at"])
        return Page(about["url"], body if about["found"] else None, when)

    def put(self, key: str, page: Page) -> None:
        when, found = page.fetched_at.isoformat(), page.body is not None
        head = json.dumps({"url": page.url, "fetched_at": when, "found": found}).encode()
        with whole_or_nothing(self.file(key)) as partial:
            partial.write_bytes(gzip.compress(head + b"\n" + (page.body or b""), compresslevel=6))


class Store:
    def __init__(self, home: Path, say: Callable[[str], None]) -> None:
        self._folder, self._say = home / "_fetched" / "v1", say  # no study's name starts with _

    @contextmanager
    def shelf(self, base_url: str, kind: str) -> Iterator[Shelf]:
        """Runs take turns at a shelf, so two studies neither fetch twice nor double the pace."""
        digest = sha256(base_url.encode()).hexdigest()[:8]
        folder = self._folder / f"{_host(base_url)}-{digest}" / kind
        folder.mkdir(parents=True, exist_ok=True)
        waiting = f"Waiting for another run, which is fetching from {base_url}."
        with taking_turns(folder, lambda: self._say(waiting)):
            yield Shelf(folder)

    def not_before(self, url: str) -> float:
        """Return the Unix time from which an address's host may be called."""
        try:
            return float(self._wait_file(url).read_text())
        except (FileNotFoundError, ValueError):  # the host will ask again if it must
            return 0

    def hold_off(self, url: str, until: float) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with whole_or_nothing(self._wait_file(url)) as partial:
            partial.write_text(str(until))

    def _wait_file(self, url: str) -> Path:
        return self._folder / f"{_host(url)}.wait"


def _host(url: str) -> str:
    return quote(urlsplit(url).netloc.replace(":", "_"), safe="")
