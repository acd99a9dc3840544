"""When a host may be called: at its pace, and never before its Retry-After."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import urlsplit

from pyrate_limiter import Limiter, Rate
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from pipelines.sources.web.errors import Blocked
from pipelines.sources.web.network import Network
from pipelines.sources.web.store import Store

LONGEST_WAIT = 120
_YEAR = 365 * 24 * 3600


class Manners:
    def __init__(self, network: Network, store: Store, say: Callable[[str], None]) -> None:
        self._network, self._store, self._say = network, store, say
        self._limiters: dict[str, Limiter | None] = {}

    def await_turn(self, url: str) -> None:
        host, until = urlsplit(url).netloc, self._store.not_before(url)
        if (wait := until - time.time()) > LONGEST_WAIT:
            when = datetime.fromtimestamp(until, UTC)
            raise Blocked(f"{host} asked not to be called before {when:%Y-%m-%d %H:%M:%S} UTC")
        if wait > 0:
            self._say(f"{host} asked for a pause; waiting {wait:.0f} s.")
            time.sleep(wait)
        if host not in self._limiters:
            self._set_pace(url, 0)
        if limiter := self._limiters[host]:
            limiter.try_acquire()

    def obey_crawl_delay(self, url: str, seconds: float) -> None:
        if seconds > LONGEST_WAIT:
            raise Blocked(f"robots.txt asks for {seconds:.0f} s between pages, too slow to crawl")
        if limiter := self._set_pace(url, seconds):
            limiter.try_acquire()  # the request for robots.txt counts

    def obey_retry_after(self, url: str, header: str) -> None:
        """The time is stored, so that a run started again does not call early either."""
        with suppress(InvalidHeader):
            seconds = Retry(retry_after_max=_YEAR).parse_retry_after(header)
            self._store.hold_off(url, time.time() + seconds)

    def _set_pace(self, url: str, at_least: float) -> Limiter | None:
        milliseconds = round(1000 * max(at_least, self._network.pace(url)))
        limiter = Limiter(Rate(1, milliseconds), buffer_ms=1) if milliseconds else None
        self._limiters[urlsplit(url).netloc] = limiter
        return limiter
