from pathlib import Path

import click

from pipelines.cli.options import home_option
from pipelines.study.locate import locate
from pipelines.warehouse.folder import REPORT


@click.command("run")
@click.argument("study", default="demo")
@click.option("--force", is_flag=True, help="Read and build everything anew, and publish.")
@click.option("--accept-shrink", is_flag=True, help="Publish though an input has shrunk by half.")
@home_option
def command(study: str, force: bool, accept_shrink: bool, home: Path | None) -> None:
    """Run a study and print its headline. The default is the demo, on generated data."""
    from pipelines.api import run_study
    from pipelines.cli.progress import terminal_progress

    with terminal_progress(locate(study).name) as progress:
        results = run_study(study, home, force=force, accept_shrink=accept_shrink, watcher=progress)
    click.echo(results.headline)
    click.echo(f"Report:  {results.folder / REPORT}")
    click.echo(f"Results: {results.publication.database}")
