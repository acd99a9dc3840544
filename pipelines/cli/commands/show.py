from pathlib import Path

import click

from pipelines.cli.options import home_option


@click.command("show")
@click.argument("study")
@click.argument("user")
@click.option("--recommender", "only", metavar="NAME", multiple=True, help="Only these lists.")
@click.option("--history", type=click.IntRange(0), default=10, help="Items of history: 10.")
@home_option
def command(study: str, user: str, only: tuple[str, ...], history: int, home: Path | None) -> None:
    """Show one user's history, hidden items and lists, from the newest results."""
    from pipelines.cli.published import newest_results
    from pipelines.cli.showing import user_page

    with newest_results(study, home) as db:
        click.echo(user_page(db, user, only, history))
