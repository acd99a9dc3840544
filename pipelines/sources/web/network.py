"""The [network] table, and the rules about hosts that no setting overrides."""

import os
import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from recsys.settings import Settings

# The least seconds between two requests to a public service: with a contact, and without.
_PACES = {
    "imdb.com": (1, 1),
    "wikidata.org": (65, 65),  # a second query within a minute can cost a wait of 1,000 s
    "wikipedia.org": (0.3, 6),
    "archive.org": (0.25, 0.25),
}


def _is_under(url: str, domain: str) -> bool:
    return f".{urlsplit(url).hostname}".rstrip(".").endswith(f".{domain}")


def require_fetchable(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f'"{url}" is not an http or https address')
    if parts.username is not None:
        raise ValueError("a password in an address would reach the results; put it in ~/.netrc")
    if _is_under(url, "citeulike.org"):
        raise ValueError("CiteULike closed in 2019, and citeulike.org has changed hands")
    return url


def _fits_a_header(contact: str) -> str:
    if not re.fullmatch(r"[ -~]{0,200}", contact):
        raise ValueError("the contact (or RECSYS_CONTACT) must be one short line of ASCII")
    return contact.strip()


BaseUrl = Annotated[str, AfterValidator(lambda url: require_fetchable(url).rstrip("/"))]


class Network(Settings):
    contact: Annotated[str, AfterValidator(_fits_a_header)] = Field(
        default_factory=lambda: os.environ.get("RECSYS_CONTACT", ""), validate_default=True
    )
    delay: Annotated[float, Field(ge=0, le=3600)] = 0.1
    timeout: Annotated[float, Field(gt=0, le=3600)] = 60
    retries: Annotated[int, Field(ge=0, le=10)] = 3

    def pace(self, url: str) -> float:
        """Return the least seconds between two requests to an address's host."""
        public = (
            named if self.contact else anonymous
            for domain, (named, anonymous) in _PACES.items()
            if _is_under(url, domain)
        )
        return max([self.delay, *public])
