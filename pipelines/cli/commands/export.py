from pathlib import Path

import click

from pipelines.cli.options import home_option, verbatim_option
from pipelines.study.locate import locate
from pipelines.warehouse.folder import StudyFolder, home_folder


@click.command("export")
@click.argument("study")
@click.argument("what")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A file, or a folder.")
@click.option("--format", "layout", type=click.Choice(["csv", "parquet", "latex"]))
@click.option("--recommender", metavar="NAME", help="Only this one; live needs it.")
@click.option("-k", type=click.IntRange(1, 10**6), default=10, help="Live lists' length: 10.")
@verbatim_option
@home_option
def command(
    study: str,
    what: str,
    output: Path | None,
    layout: str | None,
    recommender: str | None,
    k: int,
    verbatim: bool,
    home: Path | None,
) -> None:
    """Write lists, splits, tables or figures to files.

    \b
    WHAT is one of:
      lists     the tested lists, with your ids
      live      one recommender refitted on everything, for every user
      splits    a folder for each fold, for outside tools
      tables    the report's tables, as LaTeX and CSV
      figures   the report's figures, as SVG
    or the name of any relation that `recsys sql STUDY` lists.

    The format follows the file's suffix. With no -o, CSV goes to standard output.
    """
    from pipelines.export.output import Output

    file, home = locate(study), home_folder(home)
    if what not in ("live", "splits"):
        from pipelines.export.published import export_published
        from pipelines.warehouse.results import open_results

        with open_results(StudyFolder(home, file)) as db:
            own = [file.path, *map(Path, db.values("select path from inputs"))]
            export_published(db, what, recommender, Output(output, layout, verbatim, own))
            note = db.value("select note from about")
    else:
        from pipelines.cli.progress import terminal_progress
        from pipelines.export.built import export_live, export_splits
        from pipelines.run import start_run

        with terminal_progress(file.name) as progress, start_run(file, home, progress) as run:
            target = Output(output, layout, verbatim, [file.path, *run.study.inputs()])
            if what == "live":
                export_live(run, recommender, k, target)
            else:
                export_splits(run, target)
            note = run.study.note
    if output:
        click.echo(f"Wrote {output}.", err=True)
    if note:
        click.echo(note, err=True)
