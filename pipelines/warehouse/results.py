"""Opens published results for reading."""

from pipelines.warehouse.database import Database, DatabaseError
from pipelines.warehouse.folder import RESULTS, StudyFolder
from recsys.errors import Problem


def open_results(folder: StudyFolder) -> Database:
    """Open a study's newest results, read-only."""
    folder.require_owner()
    newest = folder.newest()
    if newest is None:
        raise Problem(
            f"{folder.path} has no results yet; run the study first. If you ran it from another "
            "folder, pass the recsys-results there as --home"
        )
    try:
        return Database(newest.path / RESULTS, read_only=True)
    except DatabaseError as error:
        if "lock" not in str(error):
            raise
        raise Problem(
            "another program has these results open for writing, which locks readers out. "
            f"Close it, and open them with `duckdb -readonly` next time. DuckDB says: {error}"
        ) from error
