import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from pipelines.cli.options import home_option
from recsys.errors import Problem

# How a file was saved. Each has a twin for the items file, such as --items-encoding.
_LAYOUT: dict[str, dict[str, Any]] = {
    "encoding": {"help": "Such as cp1252.  [default: UTF-8]"},
    "separator": {"help": "If it is not one of the usual ones."},
    "quotes": {"type": bool, "help": "false if quotes are only text."},
    "columns": {"metavar": "A,B,...", "help": "Names for the columns of a file with no header."},
    "sheet": {"multiple": True, "help": "A workbook's sheet. May be repeated."},
    "table": {"help": "A DuckDB file's table or view."},
    "decimal": {"type": click.Choice([".", ","])},
    "date-order": {"type": click.Choice(["day-first", "month-first", "year-first"])},
}
_ITEMS = "items_"


def _layout_options(function: Callable[..., None]) -> Callable[..., None]:
    for name, settings in reversed(_LAYOUT.items()):
        function = click.option(f"--items-{name}", hidden=True, **settings)(function)
        function = click.option(f"--{name}", **settings)(function)
    return function


@click.command("init")
@click.argument("interactions", type=click.Path(path_type=Path))
@click.argument("items", type=click.Path(path_type=Path), required=False)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="study.toml",
    show_default=True,
)
@click.option("--force", is_flag=True, help="Replace the study file if it exists.")
@click.option("--user", metavar="COLUMN")
@click.option("--item", metavar="COLUMN")
@click.option("--rating", metavar="COLUMN", help="'' for none.")
@click.option("--min-rating", type=float, help="The least rating that counts as liked.")
@click.option("--time", metavar="COLUMN", help="'' for none.")
@click.option("--order", metavar="COLUMN", help="A number that orders each user's rows.")
@click.option("--where", metavar="SQL", help="Which rows to keep. '' for all.")
@click.option("--attribute", multiple=True, metavar="COLUMN", help="Content. May be repeated.")
@click.option("--items-id", metavar="COLUMN", help="The item's id in ITEMS.")
@click.option("--released", "items_released", metavar="COLUMN", help="Its release date in ITEMS.")
@_layout_options
@home_option
def command(
    interactions: Path,
    items: Path | None,
    output: Path,
    force: bool,
    attribute: tuple[str, ...],
    home: Path | None,
    **flags: Any,
) -> None:
    """Write a study file for your own data.

    INTERACTIONS has a row for each order, play or rating, and ITEMS one for each item. Either may
    be a glob, in quotes. Flags are needed only when init asks for them. Those from --encoding to
    --date-order apply to INTERACTIONS; for ITEMS, write --items-encoding and so on.
    """
    from pipelines.init import draft_study
    from pipelines.init.sample import Upload
    from pipelines.sources.base import at_home

    if output.suffix.lower() != ".toml":
        raise Problem(f"{output} cannot be a study file, whose name ends in .toml")
    if output.exists() and not force:
        raise Problem(f"{output} exists. Choose another name with -o, or replace it with --force")
    keys: dict[str, dict[str, Any]] = {"interactions": {}, "items": {}}
    for flag, value in flags.items():
        if value not in (None, ()):
            table = "items" if flag.startswith(_ITEMS) else "interactions"
            keys[table][flag.removeprefix(_ITEMS)] = _as_setting(flag, value)
    if keys["items"] and not items:
        raise Problem("--released and the --items- flags need an ITEMS file")
    if attribute:
        keys["items" if items else "interactions"]["attributes"] = list(attribute)
    text = draft_study(
        output,
        Upload("interactions", at_home(interactions).resolve(), keys["interactions"]),
        Upload("items", at_home(items).resolve(), keys["items"]) if items else None,
    )
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("w" if force else "x", encoding="utf-8") as file:
        file.write(text)
    run = ["recsys", "run", str(output), *(["--home", str(home)] if home else [])]
    click.echo(f"{text}\nWrote {output}. Check it, then:\n  {shlex.join(run)}")


def _as_setting(flag: str, value: Any) -> Any:
    if flag.endswith("columns"):
        return [name.strip() for name in value.split(",")]
    return list(value) if isinstance(value, tuple) else value
