"""report.html: one file that opens offline."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Collection

from pipelines.report import labels, live
from pipelines.report.decision import decision, situations
from pipelines.report.drawing import COLOURS, data_uri
from pipelines.report.examples import examples
from pipelines.report.figures import FIGURES, available
from pipelines.report.settings import NamedValues, shown_model, shown_settings
from pipelines.report.tables import TABLES
from pipelines.report.templating import TEMPLATES, template
from pipelines.warehouse.database import Database
from pipelines.words import DisplayNames

_TUNING_CHECK = "tuned_within_range"  # its findings belong with the settings, not the decision
# With one cutoff, these would only repeat a column of the leaderboard.
_BY_CUTOFF = ("accuracy", "coverage")

Figures = dict[str, dict[str, str]]


def page(db: Database, drawn: Figures) -> str:
    """`drawn` has the figures that need not be drawn again."""
    (about,) = db.records("from about")
    settings = json.loads(about["settings"])
    in_full = settings["analysis"]["show_user_ids"]
    script = (TEMPLATES / "page.js").read_text("utf-8")
    board = db.records("from leaderboard join lineup using (recommender) order by place")
    return template("page.html").render(
        about=about,
        verdict=db.records("from verdict")[0],
        decision=decision(db),
        situations=situations(db),
        live=live.words(db),
        protocol=labels.protocol(db),
        warnings=db.values("select warning from warnings where name != ?", _TUNING_CHECK),
        tuning_notes=db.values("select warning from warnings where name = ?", _TUNING_CHECK),
        board={row["recommender"]: row for row in board},
        families=dict(db.rows("select recommender, family from lineup")),
        named=DisplayNames(db),
        colours=COLOURS,
        tables={name: table.grid(db) for name, table in TABLES.items()},
        figures=drawn | figures(db, but=drawn),
        crossing=db.values("from crossing"),
        curve=db.records("from curve"),
        setups=db.value("select count(distinct coalesce(setup, '')) from history"),
        examples=examples(db, db.values("select distinct user_code from examples")),
        is_ordered=db.value("select has_order from protocol"),
        show_user_ids=in_full,
        tuned=db.value("select count(*) from trials"),
        settings=shown_settings(settings | {"recommenders": None}, in_full=in_full),
        models=_models(db, in_full),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def figures(db: Database, but: Collection[str] = ()) -> Figures:
    """Draw all that have something to show. The private database will do for most."""
    spared = {*but, *(_BY_CUTOFF if db.value("select count(*) from cutoffs") == 1 else ())}
    charts = {name: available(db, name) for name in FIGURES if name not in spared}
    return {
        name: {"title": chart.title, "uri": data_uri(chart, db)}
        for name, chart in charts.items()
        if chart
    }


def _models(db: Database, in_full: bool) -> dict[str, tuple[str, NamedValues]]:
    """Return each recommender's algorithm, and its settings after tuning."""
    rows = db.rows(
        "select recommender, algorithm, lineup.settings, won.settings "
        "from lineup left join (from trials where best) as won using (recommender) "
        "where variant_of is null order by position"
    )
    return {
        name: shown_model(algorithm, json.loads(own), json.loads(won or "{}"), in_full=in_full)
        for name, algorithm, own, won in rows
    }
