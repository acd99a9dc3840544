"""The few lines that `recsys run` prints."""

from pipelines.report.decision import decision
from pipelines.report.labels import protocol
from pipelines.report.live import experiment_status
from pipelines.report.plain_text import plain, wrapped
from pipelines.report.table_query import TableQuery
from pipelines.report.tables import COVERAGE_KEY, TABLES
from pipelines.warehouse.database import Database

_PAIRS = TableQuery(
    "",
    "",
    """
    select a as "A", b as "B", jaccard as "Jaccard@{k}", only_a as "Hits: only A", shared as "Both",
        only_b as "Only B"
    from leading_pairs join complementarity using (a, b) join list_overlap using (a, b)
    where nth <= 3
    order by nth
    """,
)


def headline(db: Database) -> str:
    study, note = db.rows("select study, note from about")[0]
    users, items, activities = db.rows("select users, items, activities from dataset_stats")[0]
    answer, reasons = db.rows("select answer, reasons from verdict")[0]
    counts = f"{study}: {users:,} users, {items:,} items, {activities:,} activities"
    status = experiment_status(db)
    paragraphs = [
        wrapped(counts, protocol(db), note),
        wrapped(*_funnel(db)),
        f"{plain(TABLES['leaderboard'].grid(db))}\n{wrapped(COVERAGE_KEY)}",
        plain(_PAIRS.grid(db)),
        _tuned_entries(db),
        wrapped(*(f"Warning: {text}." for text in db.values("select warning from warnings"))),
        wrapped(answer, *(f"- {reason}" for reason in reasons)),
        wrapped("What to build", *(f"- {text}" for text in decision(db).paragraphs())),
        wrapped("The experiment", *(f"- {text}" for text in status)) if status else "",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _tuned_entries(db: Database) -> str:
    entries = db.values(
        """
        select coalesce(won.entry, recommenders.entry)
        from recommenders left join (from trials where best) as won using (recommender)
        where variant_of is null
            and exists (from trials semi join recommenders using (recommender))
        order by position
        """
    )
    advice = "To skip the search next time, put this in the study file:"
    return "\n".join([advice, "[recommenders]", *entries]) if entries else ""


def _funnel(db: Database) -> list[str]:
    return db.values(
        """
        select format('{:,} {} {}', max(remaining), unit, arg_min(stage, step))
            || coalesce(
                ', less ' || string_agg(format('{:,} ({})', dropped, stage), ', ' order by step)
                filter (dropped > 0) || format(', leave {:,}', min(remaining)),
                ''
            )
        from funnel
        group by unit
        having min(remaining) < max(remaining) or unit = 'rows'
        order by min(step)
        """
    )
