"""The one HTTP client. It has no way to skip a certificate, robots.txt or a refusal."""

import ssl
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

import requests
import tenacity
import urllib3
from protego import Protego

from pipelines.sources.web import errors, replies
from pipelines.sources.web.manners import Manners
from pipelines.sources.web.network import Network, require_fetchable

T = TypeVar("T")

AGENT = "recsys-compare"
PAGE_LIMIT = 20 * 10**6
_CONNECT_SECONDS = 4
_REDIRECTS = 5
_LONGEST_PAUSE = 300
_THROTTLED_RETRIES = 4  # for each of `retries`, as a host that asks us to wait will answer in time
_DROPPED = (ConnectionResetError, ConnectionAbortedError, ssl.SSLEOFError, ssl.SSLZeroReturnError)


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Follow no redirect. Even when told not to, requests reads its body, however large."""


class Client:
    def __init__(self, network: Network, manners: Manners) -> None:
        self._network, self._manners = network, manners
        self._robots: dict[str, Protego] = {}
        self._answered: set[str] = set()
        self._session = _Session()
        contact = f" ({network.contact})" if network.contact else ""
        self._session.headers["User-Agent"] = f"{AGENT}/{version(AGENT)}{contact}"
        self._session.headers["Accept-Language"] = "en"

    def get(self, url: str, read: Callable[[requests.Response, bytes], T], *, crawl: bool) -> T:
        """Return what `read` makes of a reply, or try again if it raises `Transient`.

        A crawl obeys robots.txt. Documented APIs and downloads have usage policies instead.
        """
        return self.retrying(lambda: read(*self.once(url, crawl=crawl)))

    def once(
        self, url: str, *, crawl: bool = False, form: Mapping[str, str] | None = None
    ) -> tuple[requests.Response, bytes]:
        with self.open(url, crawl=crawl, form=form) as reply:
            return reply, b"".join(replies.chunks(reply, PAGE_LIMIT, self._network.timeout))

    def retrying(self, attempt: Callable[[], T]) -> T:
        """Call `attempt` until it raises no `Transient`, with ever longer pauses."""

        def is_hopeless(state: tenacity.RetryCallState) -> bool:
            throttled = state.outcome and isinstance(state.outcome.exception(), errors.Throttled)
            allowed = self._network.retries * (_THROTTLED_RETRIES if throttled else 1)
            return state.attempt_number > allowed

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(errors.Transient),
            stop=is_hopeless,
            wait=tenacity.wait_exponential(max=_LONGEST_PAUSE),
            sleep=lambda seconds: self._manners.wait(seconds, "The site is busy or failing"),
            reraise=True,
        )(attempt)

    @contextmanager
    def open(
        self,
        url: str,
        *,
        crawl: bool = False,
        form: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Iterator[requests.Response]:
        """Yield a successful reply, still unread. With `form`, the request is a POST.

        Redirects are followed here, so that every hop is paced and checked.
        """
        method = "POST" if form else "GET"
        timeout = min(_CONNECT_SECONDS, self._network.timeout), self._network.timeout
        for _ in range(1 + _REDIRECTS):
            if crawl:
                self._require_allowed(url)
            self._manners.await_turn(url)
            with (
                self._explained(url),
                self._session.request(
                    method, url, data=form, headers=headers, stream=True, timeout=timeout
                ) as reply,
            ):
                self._answered.add(urlsplit(url).netloc)
                if not replies.is_archived(reply):
                    retry_after = reply.headers.get("Retry-After", "")
                    self._manners.obey_retry_after(url, reply.status_code, retry_after)
                if not reply.is_redirect:
                    replies.require_success(reply, self._network.contact)
                    yield reply
                    return
                replies.drain(reply)
                url = _redirected(url, reply.headers["Location"])
        raise errors.FetchError(f"more than {_REDIRECTS} redirects")

    def _require_allowed(self, url: str) -> None:
        address = urljoin(url, "/robots.txt")
        if address not in self._robots:
            try:
                text = self.get(
                    address, lambda _, body: body.decode("utf-8-sig", "replace"), crawl=False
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

    @contextmanager
    def _explained(self, url: str) -> Iterator[None]:
        """Say the libraries' errors plainly. A host that was never there is not tried again."""
        host = urlsplit(url).netloc
        try:
            yield
        except (requests.ReadTimeout, urllib3.exceptions.ReadTimeoutError) as error:
            raise errors.Unfinished("the reply stalled") from error
        except requests.ConnectionError as error:
            cause = _root_cause(error)
            if isinstance(cause, _DROPPED):
                raise errors.Transient(f"{host} dropped the connection: {cause}") from error
            if isinstance(error, requests.exceptions.SSLError):
                raise errors.Unreachable(f"no secure connection: {cause}") from error
            kind = errors.Transient if host in self._answered else errors.Unreachable
            raise kind(f"cannot reach {host}: {cause}") from error
        except urllib3.exceptions.HTTPError as error:
            raise errors.Unfinished("the reply was cut short or garbled") from error
        except (requests.RequestException, ValueError) as error:  # a redirect to a bad address
            raise errors.FetchError(str(error)) from error


def _redirected(url: str, location: str) -> str:
    """Plain HTTP may lead on within its host. Anything else must lead to HTTPS."""
    target = require_fetchable(urljoin(url, location))
    here, there = urlsplit(url), urlsplit(target)
    if there.scheme != "https" and (here.scheme, here.hostname) != ("http", there.hostname):
        raise errors.FetchError(f"a redirect to {target}, which is not secure")
    return target


def _root_cause(error: BaseException) -> BaseException:
    cause = error.__cause__ or error.__context__
    return _root_cause(cause) if cause else error
