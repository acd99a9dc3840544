"""Many pages: each is stored as it arrives, so a crawl resumes where it stopped."""

from collections.abc import Callable, Sequence

from pipelines.sources.web.errors import Absent, Disallowed, FetchError
from pipelines.sources.web.store import Page, Shelf

_FAILURES_IN_A_ROW = 5


def crawl(
    keys: Sequence[str],
    shelf: Shelf,
    url_of: Callable[[str], str],
    fetch: Callable[[str], Page],
    progress: Callable[[int, int], None],
) -> dict[str, FetchError]:
    """Fetch the pages that the shelf lacks. Return why, for each that it still lacks."""
    lacking = [key for key in keys if key not in shelf]
    failures: dict[str, FetchError] = {}
    streak = 0
    for done, key in enumerate(lacking):
        progress(done, len(lacking))
        try:
            shelf.put(key, fetch(key))
        except Absent:
            shelf.put(key, Page(url_of(key), None))
        except FetchError as error:
            failures[key] = error
            if not isinstance(error, Disallowed):  # which costs the site nothing
                streak += 1
            if error.ends_crawl or streak == _FAILURES_IN_A_ROW:
                return failures | dict.fromkeys(lacking[done:], error)
            continue
        streak = 0
    return failures
