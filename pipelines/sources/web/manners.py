"""When a host may be called: at its pace, and never before its Retry-After."""

import math
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from pipelines.sources.web import clock
from pipelines.sources.web.errors import Blocked
from pipelines.sources.web.network import Network
from pipelines.sources.web.store import Store
from pipelines.watcher import Watcher

# All in seconds.
_LONGEST_WAIT = 30 * 60
_LONGEST_CRAWL_DELAY = 120
_UNSTATED_WAIT = 60  # after a 429 with no Retry-After, such as the Wayback Machine's
_SHOWN_FROM = 10
_YEAR = 365 * 24 * 3600


class Manners:
    def __init__(self, network: Network, store: Store, watcher: Watcher) -> None:
        self._network, self._store, self._watcher = network, store, watcher
        self._crawl_delays: dict[str, float] = {}
        self._last_called: dict[str, float] = {}

    def await_turn(self, url: str) -> None:
        host, until = urlsplit(url).netloc, self._store.not_before(url)
        if until - clock.now() > _LONGEST_WAIT:
            when = datetime.fromtimestamp(until, UTC)
            raise Blocked(f"{host} asked not to be called before {when:%Y-%m-%d %H:%M:%S} UTC")
        self.wait(until - clock.now(), f"{host} asked for a pause")
        pace = max(self._network.pace(url), self._crawl_delays.get(host, 0))
        idle = max(0, clock.now() - self._last_called.get(host, 0))  # the clock may be set back
        self.wait(pace - idle, f"{host} is called once in {pace:.0f} s")
        self._last_called[host] = clock.now()

    def wait(self, seconds: float, why: str) -> None:
        """Wait, and if that takes long, say why and count the seconds."""
        until, total = clock.now() + seconds, math.ceil(seconds)
        if shown := seconds >= _SHOWN_FROM:
            self._watcher.say(f"{why}; waiting {timedelta(seconds=total)}.")
        while (left := until - clock.now()) > 0:
            if shown:
                self._watcher.advance("seconds waited", total - math.ceil(left), total)
            clock.sleep(min(left, 1))

    def obey_crawl_delay(self, url: str, seconds: float) -> None:
        if seconds > _LONGEST_CRAWL_DELAY:
            raise Blocked(f"robots.txt asks for {seconds:.0f} s between pages, too slow to crawl")
        self._crawl_delays[urlsplit(url).netloc] = seconds

    def obey_retry_after(self, url: str, status: int, header: str) -> None:
        """The time is stored, so that a run started again does not call early either."""
        seconds: float = _UNSTATED_WAIT if status == 429 else 0
        with suppress(InvalidHeader):
            seconds = Retry(retry_after_max=_YEAR).parse_retry_after(header)
        if seconds:
            self._store.hold_off(url, clock.now() + seconds)
