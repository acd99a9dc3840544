"""What a reply means, and reading its body within limits."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress

import urllib3
from markupsafe import Markup
from requests import Response

from pipelines.sources.web import errors

_SLOWEST_BYTES_A_SECOND = 1000
_ASIDE_BYTES, _ASIDE_SECONDS = 2**18, 1
_REASON_LENGTH = 300


def chunks(reply: Response, limit: int, timeout: float, *, decode: bool = True) -> Iterator[bytes]:
    """Yield a reply's body, unless it is too large or comes too slowly."""
    total, done, started = reply.raw.length_remaining or 0, 0, time.monotonic()
    # read1 returns whatever has arrived, so that a trickle cannot outlast the deadline.
    while max(done, total) <= limit:
        if not (chunk := reply.raw.read1(2**18, decode_content=decode)):
            return
        yield chunk
        done += len(chunk)
        if time.monotonic() - started > timeout + done / _SLOWEST_BYTES_A_SECOND:
            raise errors.Unfinished("the reply stalled")
    raise errors.FetchError(f"the reply is over the limit of {limit / 10**6:,.0f} MB")


def drain(reply: Response) -> bytes:
    """Read a redirect's or an error's body, if it is short, so that its connection is kept."""
    body = bytearray()
    with suppress(errors.FetchError, urllib3.exceptions.HTTPError):
        for chunk in chunks(reply, _ASIDE_BYTES, _ASIDE_SECONDS):
            body += chunk
    return bytes(body)


def is_archived(reply: Response) -> bool:
    """Return whether an archive replays what a site once answered, status and all (RFC 7089)."""
    return "Memento-Datetime" in reply.headers


def require_success(reply: Response, contact: str) -> None:
    code = reply.status_code
    challenged = code == 202 or "x-amzn-waf-action" in reply.headers
    if not challenged and code in ((200, 206) if "Range" in reply.request.headers else (200,)):
        return
    body = drain(reply)
    if code in (404, 410) or is_archived(reply):
        raise errors.Absent(f"not found (HTTP {code})")
    if challenged:
        raise errors.Blocked(f"the site answered with a challenge to robots (HTTP {code})")
    if code in (401, 403):
        raise errors.Blocked(_refusal(code, body, contact))
    if code == 429:
        raise errors.Throttled("too many requests (HTTP 429)")
    if code == 503 and "Retry-After" in reply.headers:
        raise errors.Throttled("the site is too busy (HTTP 503)")
    if code in (408, 500, 504):  # 500 is how Wikidata ends a query that takes too long
        raise errors.Unfinished(f"HTTP {code}")
    raise (errors.Transient if code >= 500 else errors.FetchError)(f"HTTP {code}")


def _refusal(code: int, body: bytes, contact: str) -> str:
    shown = re.split(rb"</(?:head|style)>", body)[-1]  # a reader sees nothing before these
    words = Markup(shown.decode(errors="replace")).striptags()
    if contact:  # a site may quote the User-Agent, and this reason may be published
        words = words.replace(contact, "[your contact]")
    said = f"the site refused (HTTP {code})"
    if words:
        said += f', saying "{words[:_REASON_LENGTH]}"'
    if not contact:
        said += ". Some sites serve only those who give an email: put yours in RECSYS_CONTACT"
    return said
