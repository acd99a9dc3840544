from pathlib import Path

import click

from pipelines.cli.options import home_option
from pipelines.study.locate import locate
from pipelines.warehouse.folder import StudyFolder, home_folder


@click.command("show")
@click.argument("study")
@click.argument("user")
@click.option("--recommender", "only", metavar="NAME", multiple=True, help="Only these lists.")
@click.option("--history", type=click.IntRange(0), default=10, help="Items of history: 10.")
@home_option
def command(study: str, user: str, only: tuple[str, ...], history: int, home: Path | None) -> None:
    """Show one user's history, hidden items and lists, from the newest results."""
    from pipelines.cli.showing import user_page
    from pipelines.warehouse.faults import explained_faults
    from pipelines.warehouse.results import open_results

    folder = StudyFolder(home_folder(home), locate(study))
    with explained_faults(folder.path), open_results(folder) as db:
        if note := db.value("select note from about"):
            click.echo(note, err=True)
        click.echo(user_page(db, user, only, history))
