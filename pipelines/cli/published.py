"""Opens a study's results for the commands that print from them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from pipelines.study.locate import locate
from pipelines.warehouse.database import Database
from pipelines.warehouse.faults import explained_faults
from pipelines.warehouse.folder import StudyFolder, home_folder
from pipelines.warehouse.results import open_results


@contextmanager
def newest_results(study: str, home: Path | None) -> Iterator[Database]:
    """First say what every reader must be told about the data, such as that it is generated."""
    folder = StudyFolder(home_folder(home), locate(study))
    with explained_faults(folder.path), open_results(folder) as db:
        if note := db.value("select note from about"):
            click.echo(note, err=True)
        yield db
