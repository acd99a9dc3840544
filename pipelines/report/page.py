"""report.html: one file that opens offline."""

import json
from itertools import chain
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pipelines.report import labels
from pipelines.report.drawing import COLOURS, data_uri
from pipelines.report.figures import FIGURES, available
from pipelines.report.settings import shown_model, shown_settings
from pipelines.report.tables import TABLES
from pipelines.warehouse.database import Database, identifier

_TITLES = ("title", "name", "description")


def page(db: Database) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    about = db.records("from about")[0]
    settings = json.loads(about["settings"])
    in_full = settings["analysis"]["show_user_ids"]
    return environment.get_template("page.html").render(
        about=about,
        verdict=db.records("from verdict")[0],
        protocol=labels.protocol(db),
        warnings=db.values("select warning from warnings"),
        families=dict(db.rows("select recommender, family from lineup")),
        colours=COLOURS,
        tables={name: table.grid(db) for name, table in TABLES.items()},
        figures={name: data_uri(chart, db) for name in FIGURES if (chart := available(db, name))},
        crossing=db.values("from crossing"),
        curve=db.records("from curve"),
        examples=_examples(db),
        show_user_ids=in_full,
        tuned=db.value("select count(*) from trials"),
        settings=shown_settings(settings | {"recommenders": None}, in_full=in_full),
        recommenders=[
            (
                name,
                *shown_model(algorithm, json.loads(own), json.loads(won or "{}"), in_full=in_full),
            )
            for name, algorithm, own, won in db.rows(
                "select recommender, algorithm, recommenders.settings, won.settings "
                "from recommenders left join (from trials where best) as won using (recommender) "
                "where variant_of is null order by position"
            )
        ],
    )


def _examples(db: Database) -> list[dict[str, Any]]:
    """Return each example user's history, and the lists of each family's best, by title."""
    attributes = [name for name in db.columns("items") if name != "item_id"]
    titles = [name for word in _TITLES for name in attributes if word in name.lower()]
    has_words = "select avg(regexp_matches({}::varchar, '\\pL')::int) > 0.5 from items"
    worded = (name for name in attributes if db.value(has_words.format(identifier(name))))
    title = identifier(next(chain(titles, worded), "item_id"))
    shown = db.values(
        "select recommender from leaderboard where family != 'baseline' "
        "order by row_number() over (partition by family order by place), place limit 3"
    )
    examples: dict[int, dict[str, Any]] = {}
    for row in db.records(
        f"select examples.*, left(coalesce(items.{title}::varchar, item_id), 80) as title "
        "from examples join items using (item_id) order by example, examples.rank"
    ):
        lists: dict[str | None, list[Any]] = {name: [] for name in [None, *shown]}
        example = examples.setdefault(row["example"], row | {"lists": lists})
        example["lists"].get(row["recommender"], []).append(row)
    return list(examples.values())
