"""Each publication's headline figures, carried from one publication to the next."""

from pathlib import Path

from pipelines.warehouse.build import Build
from pipelines.warehouse.database import literal
from pipelines.warehouse.tables import comment

HISTORY = "history.parquet"  # beside the database, which an analyst may have locked


def write_history(build: Build, folder: Path, previous: Path | None) -> None:
    """Add the table to the results being written in `folder`."""
    rows = "select publication, published_at, headline.* from about, headline"
    if previous:
        rows += f" union all by name from read_parquet({literal(previous / HISTORY)})"
    build.db.run(f"create table history as from ({rows}) order by publication, recommender, k")
    build.db.run(f"copy history to {literal(folder / HISTORY)}")
    meanings = {
        **build.plan.steps["headline"].columns,
        "publication": "The publication's number.",
        "published_at": "When it was published, in UTC.",
    }
    description = "The headline of every publication. One row per publication, recommender and K."
    comment(build.db, "table", "history", description, meanings)
