"""Each publication's headline figures, carried from one publication to the next."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

import polars as pl

from pipelines.warehouse.database import Database, DatabaseError, literal
from pipelines.warehouse.folder import HISTORY, RESULTS, Publication, StudyFolder
from pipelines.warehouse.manifest import damaged_files
from pipelines.warehouse.results import Damaged, opened
from pipelines.warehouse.tables import comment
from recsys.errors import Problem

_LOST = "its files were damaged or deleted"
_MEANINGS = {
    "publication": "The publication's number.",
    "published_at": "When it was published, in UTC.",
}


def earlier_history(folder: StudyFolder) -> tuple[pl.DataFrame | None, str | None]:
    """Return the history of the newest publication that still has one, and what is lost, if any."""
    publications = folder.publications()
    last = max([folder.last_shown(), *(publication.number for publication in publications)])
    for publication in reversed(publications):
        if (history := _history_in(publication)) is not None:
            loss = f"history lacks what followed publication {publication.number}: {_LOST}"
            return history, loss if publication.number < last else None
    if publications:
        newest = publications[-1].path
        raise Problem(
            f"{newest / HISTORY} and {RESULTS} beside it are missing or damaged, and no older "
            f"publication has the history. Restore either, or delete {newest} to go on without it"
        )
    return None, f"history starts anew: {_LOST}" if last else None


def last_activities(folder: StudyFolder) -> int:
    """Return the activities of the last publication in history, or 0."""
    history, _ = earlier_history(folder)
    return 0 if history is None else history["activities"][-1]


def write_history(
    db: Database, earlier: pl.DataFrame | None, meanings: Mapping[str, str], folder: Path
) -> None:
    """Add the table to the results being written in `folder`. Its columns may come and go."""
    rows = "select publication, published_at, headline.* from about, headline"
    with ExitStack() as stack:
        if earlier is not None:
            rows += f" union all by name from {stack.enter_context(db.viewing(earlier))}"
        db.run(f"create table history as from ({rows}) order by publication, recommender, k")
    db.run(f"copy history to {literal(folder / HISTORY)}")
    retired = dict.fromkeys(db.columns("history"), "A figure that is no longer measured.")
    description = "The headline of every publication. One row per publication, recommender and K."
    comment(db, "table", "history", description, {**retired, **meanings, **_MEANINGS})


def _history_in(publication: Publication) -> pl.DataFrame | None:
    file = publication.path / HISTORY
    if file not in damaged_files(publication):
        with suppress(FileNotFoundError, pl.exceptions.PolarsError):
            # Given a path, a reader would take a folder's name for a pattern or for a column.
            return pl.read_parquet(file.read_bytes())
    with suppress(Damaged, DatabaseError), opened(publication) as db:
        return db.frame("from history")
    return None
