"""The one HTTP client. It has no way to skip a certificate, robots.txt or a refusal."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from io import BytesIO
from typing import Any, BinaryIO, TypeVar
from urllib.parse import urljoin, urlsplit

import requests
import tenacity
import urllib3
from protego import Protego

from pipelines.sources.web import errors
from pipelines.sources.web.manners import Manners
from pipelines.sources.web.network import Network, require_fetchable

T = TypeVar("T")
Progress = Callable[[int, int | None], None]

AGENT = "recsys-compare"
PAGE_LIMIT = 20 * 10**6
_CONNECT_SECONDS = 4
_REDIRECTS = 5
_SLOWEST_BYTES_A_SECOND = 1000


class Client:
    def __init__(self, network: Network, manners: Manners) -> None:
        self._network, self._manners = network, manners
        self._robots: dict[str, Protego] = {}
        self._answered: set[str] = set()
        self._session = requests.Session()
        contact = f" ({network.contact})" if network.contact else ""
        self._session.headers["User-Agent"] = f"{AGENT}/{version(AGENT)}{contact}"
        self._session.headers["Accept-Language"] = "en"
        self._session.hooks["response"].append(_skip_body_of_redirect)

    def get(self, url: str, read: Callable[[requests.Response, bytes], T], *, crawl: bool) -> T:
        """Return what `read` makes of a reply, or try again if it raises `Transient`.

        A crawl obeys robots.txt. Documented APIs and downloads have usage policies instead.
        """

        def attempt() -> T:
            body = BytesIO()
            with self._open(url, crawl=crawl) as response:
                self._copy(response, body, PAGE_LIMIT, lambda done, total: None)
            return read(response, body.getvalue())

        return self._retry(attempt)

    def download(self, url: str, file: BinaryIO, limit: int, progress: Progress) -> None:
        def attempt() -> None:
            file.seek(0)
            file.truncate()
            with self._open(url, crawl=False) as response:
                self._copy(response, file, limit, progress)

        self._retry(attempt)

    def _retry(self, attempt: Callable[[], T]) -> T:
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(errors.Transient),
            stop=tenacity.stop_after_attempt(1 + self._network.retries),
            wait=tenacity.wait_exponential(max=60),
            reraise=True,
        )(attempt)

    @contextmanager
    def _open(self, url: str, *, crawl: bool) -> Iterator[requests.Response]:
        """Redirects are followed here, so that every hop is paced and checked."""
        timeout = min(_CONNECT_SECONDS, self._network.timeout), self._network.timeout
        for _ in range(1 + _REDIRECTS):
            if crawl:
                self._require_allowed(url)
            self._manners.await_turn(url)
            with (
                self._explained(url),
                self._session.get(
                    url, stream=True, timeout=timeout, allow_redirects=False
                ) as reply,
            ):
                self._answered.add(urlsplit(url).netloc)
                self._manners.obey_retry_after(url, reply.headers.get("Retry-After", ""))
                if not reply.is_redirect:
                    _require_success(reply)
                    yield reply
                    return
                url = _redirected(url, reply.headers["Location"])
        raise errors.FetchError(f"more than {_REDIRECTS} redirects")

    def _require_allowed(self, url: str) -> None:
        address = urljoin(url, "/robots.txt")
        if address not in self._robots:
            try:
                text = self.get(
                    address, lambda _, it: it.decode("utf-8-sig", "replace"), crawl=False
                )
            except errors.Absent:
                text = ""
            except errors.Unreachable:
                raise
            except errors.FetchError as error:
                raise errors.Blocked(f"{address} gave no permission: {error}") from error
            self._robots[address] = rules = Protego.parse(text)
            self._manners.obey_crawl_delay(url, rules.crawl_delay(AGENT) or 0)
        if not self._robots[address].can_fetch(url, AGENT):
            raise errors.Disallowed(f"{address} forbids it")

    def _copy(
        self, response: requests.Response, file: BinaryIO, limit: int, progress: Progress
    ) -> None:
        total, done, started = response.raw.length_remaining, 0, time.monotonic()
        # read1 returns whatever has arrived, so that a trickle cannot outlast the deadline.
        while max(done, total or 0) <= limit:
            if not (chunk := response.raw.read1(2**18, decode_content=True)):
                return
            done += file.write(chunk)
            progress(response.raw.tell(), total)
            if time.monotonic() - started > self._network.timeout + done / _SLOWEST_BYTES_A_SECOND:
                raise errors.Transient("the reply stalled")
        raise errors.FetchError(f"the reply is over the limit of {limit / 10**6:,.0f} MB")

    @contextmanager
    def _explained(self, url: str) -> Iterator[None]:
        """Say the libraries' errors plainly. A host that never answered is not tried again."""
        host = urlsplit(url).netloc
        try:
            yield
        except requests.exceptions.SSLError as error:
            raise errors.Unreachable(f"no secure connection: {_root_cause(error)}") from error
        except (requests.ReadTimeout, urllib3.exceptions.ReadTimeoutError) as error:
            raise errors.Transient("the reply stalled") from error
        except requests.ConnectionError as error:
            kind = errors.Transient if host in self._answered else errors.Unreachable
            raise kind(f"cannot reach {host}: {_root_cause(error)}") from error
        except urllib3.exceptions.HTTPError as error:
            raise errors.Transient("the reply was cut short or garbled") from error
        except (requests.RequestException, ValueError) as error:  # a redirect to a bad address
            raise errors.FetchError(str(error)) from error


def _require_success(response: requests.Response) -> None:
    code = response.status_code
    if code == 202 or "x-amzn-waf-action" in response.headers:
        raise errors.Blocked(f"the site answered with a challenge to robots (HTTP {code})")
    if code in (401, 403):
        raise errors.Blocked(f"the site refused (HTTP {code})")
    if code == 429:
        raise errors.Throttled("too many requests (HTTP 429)")
    if code in (404, 410):
        raise errors.Absent(f"not found (HTTP {code})")
    if code != 200:
        raise (errors.Transient if code >= 500 or code == 408 else errors.FetchError)(
            f"HTTP {code}"
        )


def _redirected(url: str, location: str) -> str:
    """Plain HTTP may lead on within its host. Anything else must lead to HTTPS."""
    target = require_fetchable(urljoin(url, location))
    here, there = urlsplit(url), urlsplit(target)
    if there.scheme != "https" and (here.scheme, here.hostname) != ("http", there.hostname):
        raise errors.FetchError(f"a redirect to {target}, which is not secure")
    return target


def _skip_body_of_redirect(response: requests.Response, **_: Any) -> None:
    """requests would read it all, however large."""
    if response.is_redirect:
        response.close()


def _root_cause(error: BaseException) -> BaseException:
    cause = error.__cause__ or error.__context__
    return _root_cause(cause) if cause else error
