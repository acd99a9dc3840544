"""Options that several commands take."""

from pathlib import Path

import click

from recsys.errors import Problem

home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where results are kept.  [default: RECSYS_HOME, or ./recsys-results]",
)
verbatim_option = click.option(
    "--verbatim", is_flag=True, help="In CSV, put no ' before text such as =1+1."
)


def require_study_suffix(output: Path) -> None:
    if output.suffix.lower() != ".toml":
        raise Problem(f"{output} cannot be a study file, whose name ends in .toml")
