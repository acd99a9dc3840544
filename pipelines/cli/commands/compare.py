from pathlib import Path

import click

from pipelines.cli.options import home_option


def _listed(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [part.strip().lower() for text in given for part in text.split(",") if part.strip()]


def _numbers(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[int]:
    return [click.INT(text, option, context) for text in _listed(context, option, given)]


@click.command("compare")
@click.argument("studies", metavar="STUDY...", nargs=-1, required=True)
@click.option("--seeds", default=1, show_default=True, help="Seeds to run, from a study's own.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="comparison",
    show_default=True,
    help="The folder to write.",
)
@click.option(
    "--metrics",
    multiple=True,
    callback=_listed,
    help="The table's metrics, such as map,ndcg,ccov.  [default: the primary one, ndcg, recall]",
)
@click.option(
    "--cutoffs",
    multiple=True,
    callback=_numbers,
    help="The table's cutoffs, such as 10,20.  [default: the primary one]",
)
@click.option("--model", help="A recommender whose gain over the strongest of the rest is tested.")
@home_option
def command(
    studies: tuple[str, ...],
    seeds: int,
    output: Path,
    metrics: list[str],
    cutoffs: list[int],
    model: str | None,
    home: Path | None,
) -> None:
    """Run several studies with several seeds, for one report and LaTeX tables.

    It runs only what is not cached, and leaves each study's own results as they are.
    """
    from pipelines.api import compare_studies
    from pipelines.cli.progress import terminal_progress

    with terminal_progress("comparison") as progress:
        comparison = compare_studies(
            studies,
            output,
            home,
            seeds=seeds,
            metrics=metrics,
            cutoffs=cutoffs,
            model=model,
            watcher=progress,
        )
    click.echo(comparison.headline)
    click.echo(f"Report:  {comparison.report}")
    click.echo(f"Results: {comparison.database}")
    click.echo(f"LaTeX:   {comparison.paper}")
