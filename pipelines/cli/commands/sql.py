from pathlib import Path

import click

from pipelines.cli.options import home_option, verbatim_option
from pipelines.study.locate import locate
from pipelines.warehouse.folder import StudyFolder, home_folder


@click.command("sql")
@click.argument("study")
@click.argument("query", required=False)
@click.option("--format", "layout", type=click.Choice(["table", "csv"]), default="table")
@verbatim_option
@home_option
def command(study: str, query: str | None, layout: str, verbatim: bool, home: Path | None) -> None:
    """Query a study's newest results. With no query, list the relations and their columns."""
    from pipelines.cli.querying import answer, describe
    from pipelines.warehouse.faults import explained_faults
    from pipelines.warehouse.results import open_results

    folder = StudyFolder(home_folder(home), locate(study))
    with explained_faults(folder.path), open_results(folder) as db:
        if note := db.value("select note from about"):
            click.echo(note, err=True)
        if query is None:
            describe(db)
        else:
            answer(db, query, layout, verbatim)
