import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipelines.cli.options import home_option, require_study_suffix
from recsys.errors import Problem

if TYPE_CHECKING:
    from pipelines.init.upload import Upload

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
@click.argument(
    "files", metavar="[INTERACTIONS] [ITEMS]", nargs=-1, type=click.Path(path_type=Path)
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="study.toml",
    show_default=True,
)
@click.option("--force", is_flag=True, help="Replace the study file if it exists.")
@click.option("--query", metavar="SQL", help="A SELECT in place of INTERACTIONS.")
@click.option("--items-query", metavar="SQL", help="A SELECT in place of ITEMS.")
@click.option(
    "--database",
    metavar="VARIABLE",
    help="Run the queries on the PostgreSQL server whose URL is in this environment variable.",
)
@click.option("--items-database", metavar="VARIABLE", help="If it differs. '' for files.")
@click.option("--user", metavar="COLUMN")
@click.option("--item", metavar="COLUMN")
@click.option("--rating", metavar="COLUMN", help="'' for none.")
@click.option("--min-rating", type=float, help="The least rating that counts as liked.")
@click.option("--time", metavar="COLUMN", help="'' for none.")
@click.option("--order", metavar="COLUMN", help="A number that orders each user's rows.")
@click.option(
    "--where", metavar="SQL", help="Which rows to keep, besides init's own filters. '' for all."
)
@click.option("--target", metavar="SQL", help="Which rows can be tested on. '' for all.")
@click.option("--value", metavar="SQL", help="What a row was worth. '' for none.")
@click.option("--weight", metavar="SQL", help="How much a row counts in a history.")
@click.option("--attribute", multiple=True, metavar="COLUMN", help="Content. May be repeated.")
@click.option("--items-id", metavar="COLUMN", help="The item's id in ITEMS.")
@click.option("--released", "items_released", metavar="COLUMN", help="Its release date in ITEMS.")
@click.option("--title", "items_title", metavar="COLUMN", help="Its name in ITEMS. '' for none.")
@_layout_options
@home_option
def command(
    files: tuple[Path, ...],
    output: Path,
    force: bool,
    attribute: tuple[str, ...],
    home: Path | None,
    **flags: Any,
) -> None:
    """Write a study file for your own data.

    INTERACTIONS has a row for each order, play or rating, and ITEMS one for each item. Either may
    be a glob, in quotes, or give way to a query, which names files from the study file's folder.
    Flags are needed only when init asks for them. Those from --encoding to
    --date-order apply to INTERACTIONS; for ITEMS, write --items-encoding and so on.
    """
    from pipelines.init import draft_study

    require_study_suffix(output)
    if output.exists() and not force:
        raise Problem(f"{output} exists. Choose another name with -o, or replace it with --force")
    text, questions = draft_study(output, *_uploads(files, list(attribute), flags))
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("w" if force else "x", encoding="utf-8") as file:
        file.write(text)
    run = ["recsys", "run", str(output), *(["--home", str(home)] if home else [])]
    click.echo(text)
    if questions:
        click.secho("The answers to these may change the results:", bold=True, fg="yellow")
        click.echo("\n".join(questions) + "\n")
    click.echo(f"Wrote {output}. Check it, then:\n  {shlex.join(run)}")


def _uploads(
    files: tuple[Path, ...], attributes: list[str], flags: dict[str, Any]
) -> "tuple[Upload, Upload | None]":
    """Share out the flags, and give the files, in order, to the tables that have no query."""
    from pipelines.init.upload import Upload
    from pipelines.sources.base import path_from

    events: dict[str, Any] = {}
    items: dict[str, Any] = {}
    for flag, value in flags.items():
        if value not in (None, ()):
            keys = items if flag.startswith(_ITEMS) else events
            keys[flag.removeprefix(_ITEMS)] = _as_setting(flag, value)
    if "query" in items and "database" in events:
        items.setdefault("database", events["database"])
        if "query" not in events:
            del events["database"]
    paths = [path_from(Path(), file) for file in files]
    if not (paths or "query" in events):
        raise click.UsageError("Give a file of INTERACTIONS, or --query.")
    events_path = None if "query" in events else paths.pop(0)
    items_path = paths.pop(0) if paths and "query" not in items else None
    if paths:
        raise click.UsageError(
            f"{paths[0]} is one file too many. Give a glob in quotes, and no file beside its query."
        )
    has_items = items_path or "query" in items
    if items and not has_items:
        raise Problem("--released, --title and the --items- flags need an ITEMS file or query")
    if attributes:
        (items if has_items else events)["attributes"] = attributes
    return (
        Upload("interactions", events_path, events),
        Upload("items", items_path, items) if has_items else None,
    )


def _as_setting(flag: str, value: Any) -> Any:
    if flag.endswith("columns"):
        return [name.strip() for name in value.split(",")]
    return list(value) if isinstance(value, tuple) else value
