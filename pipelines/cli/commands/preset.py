from pathlib import Path

import click

from pipelines.cli.options import require_study_suffix
from pipelines.study.locate import PRESETS, locate
from recsys.errors import Problem


@click.command("preset")
@click.argument("name", required=False, type=click.Choice(list(PRESETS)), metavar="[NAME]")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The study file to write.  [default: print it]",
)
def command(name: str | None, output: Path | None) -> None:
    """List the presets and what they download, or write one out as a study file to edit."""
    if name is None:
        if output:
            raise click.UsageError(f"name the preset to write: {', '.join(PRESETS)}")
        _list()
        return
    # Named after its file, the copy does not claim the preset's results folder.
    text = PRESETS[name].read_text("utf-8").replace(f'name = "{name}"\n', "")
    if output is None:
        click.echo(text, nl=False)
        return
    require_study_suffix(output)
    if output.exists():
        raise Problem(f"{output} exists already; choose another name")
    output.write_text(text, "utf-8")
    click.echo(f"Wrote {output}. Edit it, then: recsys run {output}")


def _list() -> None:
    from pipelines.study.study import Study

    for name, path in PRESETS.items():
        summary = path.read_text("utf-8").splitlines()[0].removeprefix("# ")
        click.echo(f"{name}: {summary}")
        for notice in Study.read(locate(name)).notices():
            click.echo(f"  - {notice}")
    click.echo("\nRun one with `recsys run NAME`, or copy it with `recsys preset NAME -o FILE`.")
