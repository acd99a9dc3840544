"""Opens published results for reading."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from pipelines.warehouse.database import Database, DatabaseError
from pipelines.warehouse.faults import is_corruption
from pipelines.warehouse.folder import RESULTS, Publication, StudyFolder
from recsys.errors import Problem

_LOCKED = ("Could not set lock", "being used by another process")  # the second is Windows'


class Damaged(Problem):
    """A publication's database cannot be read."""


def is_lock(error: Exception) -> bool:
    return any(words in str(error) for words in _LOCKED)


def open_results(folder: StudyFolder) -> AbstractContextManager[Database]:
    """Open a study's newest results, read-only."""
    folder.require_owner()
    newest = folder.newest()
    if newest is None:
        raise Problem(
            f"{folder.path} has no results yet; run the study first. If you ran it from another "
            "folder, pass the recsys-results there as --home"
        )
    return opened(newest)


@contextmanager
def opened(publication: Publication) -> Iterator[Database]:
    path = publication.path / RESULTS
    damage = f"{path} is missing or damaged; run the study to publish anew"
    try:
        db = Database(path, read_only=True)
    except DatabaseError as error:
        if not is_lock(error):
            raise Damaged(f"{damage}. DuckDB says: {error}") from error
        raise Problem(
            "another program has these results open for writing, which locks readers out. "
            f"Close it, and open them with `duckdb -readonly` next time. DuckDB says: {error}"
        ) from error
    try:
        with db:
            yield db
    except (DatabaseError, Problem) as error:
        if is_corruption(error):
            raise Damaged(f"{damage}. DuckDB says: {error}") from error
        raise
