from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipelines.cli.options import home_option, verbatim_option
from pipelines.cli.terminal import reserved_stdout
from pipelines.study.locate import StudyFile, locate
from pipelines.warehouse.folder import StudyFolder, home_folder

if TYPE_CHECKING:
    from pipelines.export.output import Output


@click.command("export")
@click.argument("study")
@click.argument("what")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A file, or a folder.")
@click.option("--format", "format_name", type=click.Choice(["csv", "parquet", "latex"]))
@click.option("--recommender", metavar="NAME", help="Only this one; for live, the one to fit.")
@click.option("-k", type=click.IntRange(1, 10**6), help="Live lists' length: 10.")
@verbatim_option
@home_option
def command(
    study: str,
    what: str,
    output: Path | None,
    format_name: str | None,
    recommender: str | None,
    k: int | None,
    verbatim: bool,
    home: Path | None,
) -> None:
    """Write lists, splits, tables or figures to files.

    \b
    WHAT is one of:
      lists     the tested lists, with your ids
      live      the published live_lists; or --recommender, refitted on everything
      splits    a folder for each fold, for outside tools
      tables    the report's tables, as LaTeX and CSV
      figures   the report's figures, as SVG and PDF
    or the name of any relation that `recsys sql STUDY` lists.

    The format follows the file's suffix. With no -o, CSV goes to standard output.
    """
    from pipelines.export.output import Output
    from pipelines.export.protected import Protected
    from pipelines.warehouse.faults import explained_faults

    file, home = locate(study), home_folder(home)
    if what == "live" and not (recommender or k) and file.document.keys() & {"live", "experiment"}:
        what = "live_lists"  # as published: an experiment knows of no others
    with (
        reserved_stdout() as stdout,
        explained_faults(output.absolute().parent if output else home),
    ):
        target = Output(output, format_name, verbatim, Protected(file, home), stdout)
        if what in ("live", "splits"):
            note = _export_built(file, home, what, recommender, k or 10, target)
        else:
            note = _export_published(StudyFolder(home, file), what, recommender, target)
    if output:
        click.echo(f"Wrote {output}.", err=True)
    if note:
        click.echo(note, err=True)


def _export_published(
    folder: StudyFolder, what: str, recommender: str | None, target: "Output"
) -> str | None:
    """Return what readers must be told about the data, if anything."""
    from pipelines.export.published import export_published
    from pipelines.warehouse.results import open_results

    with open_results(folder) as db:
        target.protected.add(list(map(Path, db.values("select path from inputs"))))
        for name in export_published(db, what, recommender, target):
            click.echo(f"Left out {name}, which these results predate; run the study.", err=True)
        return db.value("select note from about")


def _export_built(
    file: StudyFile, home: Path, what: str, recommender: str | None, k: int, target: "Output"
) -> str | None:
    """Return what readers must be told about the data, if anything."""
    from pipelines.cli.progress import terminal_progress
    from pipelines.export.built import export_live, export_splits
    from pipelines.run import mending, start_run

    def attempt() -> str | None:
        with start_run(file, home, progress) as run:
            target.protected.add(run.inputs)
            if what == "live":
                export_live(run, recommender, k, target)
            else:
                export_splits(run, target)
            return run.study.note

    with terminal_progress(file.name) as progress:
        return mending(attempt, progress)
