from pathlib import Path

import click

from pipelines.cli.options import home_option
from pipelines.study.locate import locate
from pipelines.warehouse.folder import REPORT, RESULTS, home_folder


@click.command("run")
@click.argument("study", default="demo")
@click.option("--accept-shrink", is_flag=True, help="Publish though an input has shrunk by half.")
@home_option
def command(study: str, accept_shrink: bool, home: Path | None) -> None:
    """Run a study and print its headline. The default is the demo, on generated data."""
    from pipelines.cli.progress import terminal_progress
    from pipelines.run import start_run

    file = locate(study)
    with (
        terminal_progress(file.name) as progress,
        start_run(file, home_folder(home), progress) as run,
    ):
        if run.current():
            progress.say("Nothing has changed since these results were made.")
        else:
            from pipelines.assets.materialise import materialise  # Dagster is slow to import

            materialise(run, accept_shrink=accept_shrink)
        headline = run.publish().manifest["headline"]
    click.echo(headline)
    click.echo(f"Report:  {run.folder.path / REPORT}")
    click.echo(f"Results: {run.folder.path / RESULTS}")
