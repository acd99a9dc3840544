"""The [interactions] table, with an account of every column."""

from pipelines.init import amounts, events, guests, ids, ratings, times
from pipelines.init.content import describes_items, drop_lists_of_users, text_columns
from pipelines.init.leftovers import account_for_the_rest
from pipelines.init.loading import load_events, load_pairs
from pipelines.init.sample import Sample
from pipelines.init.survey import Survey
from pipelines.init.threshold import choose_threshold
from pipelines.init.upload import EXPRESSION_KEYS
from pipelines.sources.files import InteractionsFile
from recsys.errors import Problem

_KEY_ORDER = (
    *("path", "query", "database", "user", "item", "rating", "min_rating", "time", "order"),
    *(*EXPRESSION_KEYS, "attributes"),
)


def draft_interactions(sample: Sample, catalogue: Sample | None) -> Survey:
    """Choose the keys, and load the rows that they give."""
    db, upload, section = sample.db, sample.upload, sample.section()
    with upload.asking():
        survey = Survey(sample, section, *ids.choose_ids(sample, catalogue))
        _decide_columns(survey, has_catalogue=catalogue is not None)
        if survey.doubts:
            raise Problem("\n".join([f"{sample.origin} leaves something open.", *survey.doubts]))
        load_events(db, upload.settings(InteractionsFile, section.keys))
        times.drop_stray_dates(survey)
        if "rating" in section.keys and "min_rating" not in section.keys:
            where = section.keys.get("where")
            choose_threshold(survey)
            if section.keys.get("where") != where:
                load_events(db, upload.settings(InteractionsFile, section.keys))
    source = upload.settings(InteractionsFile, section.keys)
    load_pairs(db, source)
    _require_a_history(survey)
    if own := source.own_items():
        with own.query(db) as rows:  # which refuses text that users wrote
            db.run(f"create table own_items as {rows}")
        drop_lists_of_users(section, sample, "own_items")
    leading = {key: section.keys[key] for key in _KEY_ORDER if key in section.keys}
    section.keys = leading | section.keys
    return survey


def _decide_columns(survey: Survey, *, has_catalogue: bool) -> None:
    """Each step takes from the columns that those before it left."""
    section, given = survey.section, survey.upload.given
    ids.account_for_ids(survey)
    times.choose_time(survey)
    ratings.choose_rating(survey)
    if quantity := amounts.find_quantity(survey):
        amounts.drop_returns(survey, quantity)
    guests.drop_nobody(survey)
    knows_kinds = events.sort_events(survey)
    amounts.choose_value(survey, quantity)
    if not has_catalogue:
        _choose_content(survey)
    survey.sample.adopt_given(section)
    is_graded = "rating" in section.keys or "rating" in given or "weight" in given
    account_for_the_rest(
        survey,
        knows_liking=amounts.are_sales(quantity) or is_graded,
        knows_kinds=knows_kinds or "where" in given or "target" in given,
    )


def _choose_content(survey: Survey) -> None:
    if "attributes" in survey.upload.given:
        return
    sample, user, item = survey.sample, survey.user.name, survey.item.name
    texts = text_columns(sample, list(survey.section.fates))
    if content := [name for name in texts if describes_items(sample, name, user, item)]:
        survey.section.set("attributes", content)
    for name in content:
        survey.section.record(name, "attributes", "text that nearly all an item's users share")


def _require_a_history(survey: Survey) -> None:
    users, testable = survey.db.rows(
        "select count(*), count(*) filter (items > 1 and has_target) from (select count(*) as "
        "items, bool_or(is_target) as has_target from pairs where liked group by user_id)"
    )[0]
    if not testable:
        account = "\n".join(survey.section.account())
        raise Problem(
            f"{survey.sample.origin}: none of the {users:,} users has two liked items, so none "
            f"can be tested. The columns were read so:\n{account}\n"
            "Check --user, --item, --min-rating, --where and --target"
        )
