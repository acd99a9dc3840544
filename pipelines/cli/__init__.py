"""The `recsys` command. Each subcommand imports what it needs only when it is called."""

from pathlib import Path
from typing import Any

import click

from recsys.errors import Problem

_home = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where results are kept.  [default: RECSYS_HOME, or ./recsys-results]",
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # as in `recsys sql ... | head`; click ends quietly
            raise
        except (Problem, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="recsys-compare")
def main() -> None:
    """Compare collaborative and content-based recommenders.

    STUDY is a .toml file or a preset's name. The preset `demo` runs on generated data.
    """


@main.command()
@click.argument("study", default="demo")
@_home
def run(**options: Any) -> None:
    """Run a study, by default the demo on generated data, and print its headline."""
    from pipelines.cli.running import run_study

    run_study(**options)


@main.command()
@click.argument("study")
@click.argument("query", required=False)
@click.option("--format", "layout", type=click.Choice(["table", "csv"]), default="table")
@click.option("--verbatim", is_flag=True, help="In CSV, put no ' before text such as =1+1.")
@_home
def sql(**options: Any) -> None:
    """Query a study's newest results. With no query, list the relations and their columns."""
    from pipelines.cli.querying import query_study

    query_study(**options)
