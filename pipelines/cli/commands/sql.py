from pathlib import Path

import click

from pipelines.cli.options import home_option, verbatim_option


@click.command("sql")
@click.argument("study")
@click.argument("query", required=False)
@click.option("--format", "format_name", type=click.Choice(["table", "csv"]), default="table")
@verbatim_option
@home_option
def command(
    study: str, query: str | None, format_name: str, verbatim: bool, home: Path | None
) -> None:
    """Query a study's newest results. With no query, list the relations and their columns."""
    from pipelines.cli.published import newest_results
    from pipelines.cli.querying import answer, describe

    with newest_results(study, home) as db:
        if query is None:
            describe(db)
        else:
            answer(db, query, format_name, verbatim)
