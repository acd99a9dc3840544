"""Opens published results for reading."""

from pipelines.warehouse.database import Database, DatabaseError
from pipelines.warehouse.folder import RESULTS, Publication, StudyFolder
from recsys.errors import Problem


class Damaged(Problem):
    """A publication's database cannot be read."""


def open_results(folder: StudyFolder) -> Database:
    """Open a study's newest results, read-only."""
    folder.require_owner()
    newest = folder.newest()
    if newest is None:
        raise Problem(
            f"{folder.path} has no results yet; run the study first. If you ran it from another "
            "folder, pass the recsys-results there as --home"
        )
    return opened(newest)


def opened(publication: Publication) -> Database:
    path = publication.path / RESULTS
    try:
        return Database(path, read_only=True)
    except DatabaseError as error:
        if "Could not set lock" in str(error) or "being used by another process" in str(error):
            raise Problem(
                "another program has these results open for writing, which locks readers out. "
                f"Close it, and open them with `duckdb -readonly` next time. DuckDB says: {error}"
            ) from error
        raise Damaged(
            f"{path} is missing or damaged; run the study to publish anew. DuckDB says: {error}"
        ) from error
