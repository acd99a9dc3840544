"""Why something could not be fetched."""

from typing import ClassVar, Literal

Status = Literal["found", "absent", "blocked", "failed"]


class FetchError(Exception):
    status: ClassVar[Status] = "failed"
    ends_crawl: ClassVar[bool] = False


class Absent(FetchError):
    """The server says that there is no such thing. The only failure that is worth keeping."""

    status = "absent"


class Transient(FetchError):
    """Another try may work."""


class Unfinished(Transient):
    """The server began and did not finish, as when it is asked for too much at once."""


class Throttled(Transient):
    """The server asks us to wait."""

    status = "blocked"
    ends_crawl = True


class Unreachable(FetchError):
    ends_crawl = True


class Blocked(FetchError):
    status = "blocked"
    ends_crawl = True


class Disallowed(FetchError):
    """robots.txt forbids this page, though perhaps not the next."""

    status = "blocked"
