"""Which column of a catalogue has the ids of the interactions' items, which are in `pairs`."""

from pipelines.init import names, queries
from pipelines.init.checks import findings
from pipelines.init.draft import Fate, Section
from pipelines.init.sample import Sample
from pipelines.sources.tables.table import loosely
from recsys.errors import Problem
from recsys.settings import quoted

_CLEAR_LEAD = 0.9  # a column that matches this share of the best one's ids is a rival to it


def choose_id(sample: Sample, item_column: str) -> str:
    """Any small numbers match, so a column with a telling name goes before the others."""
    same = [name for name in sample.singles if loosely(name) == loosely(item_column)]
    named = [
        name
        for name in sample.singles
        if name in same or names.ITEM.fits(name) or loosely(name) in ("id", "handle")
    ]
    for candidates in (named, sample.singles):
        matches = {name: _count_matches(sample, name) for name in candidates}
        if most := max(matches.values(), default=0):
            best = [name for name, count in matches.items() if count >= _CLEAR_LEAD * most]
            best = [name for name in best if name in same] or best
            used = sample.db.value("select count(distinct item_id) from pairs")
            is_sure = best[0] in (*named, sample.singles[0]) or most >= _CLEAR_LEAD * used
            if len(best) > 1 or not is_sure:
                raise _which_id(sample, ". Pass --items-id with one of " + quoted(best))
            return best[0]
    if len(same or named) == 1:  # reading the whole file shows whether it matches
        return (same or named)[0]
    columns = quoted([name[:60] for name in sample.singles[:60]])
    raise _which_id(
        sample,
        f", as none has the interactions' ids. Pass --items-id with one of {columns}. "
        + sample.layout_advice,
    )


def _count_matches(sample: Sample, name: str) -> int:
    """Leading zeros are ignored, so that a column is found even if one file has lost them."""
    ids = f"select distinct ltrim({sample.rows.text(name)}, '0') as id from {sample.rows.sql}"
    query = f"select count(*) from ({ids}) semi join pairs on id = ltrim(item_id, '0')"
    return int(sample.db.value(query))


def _which_id(sample: Sample, advice: str) -> Problem:
    return Problem(f"{sample.origin}: cannot tell which column is the item's id{advice}")


def require_matching(sample: Sample, item: str, events: Sample, item_column: str) -> None:
    for found in findings(sample.db, "ids_match"):
        advice = [
            queries.zeros_advice(side, column)
            for side, column in ((events, item_column), (sample, item))
            if found["lost_zeros"] and side.share(column, "^0.")
        ]
        if advice:
            advice.insert(0, "They differ in leading zeros, which a query can take off.")
        else:
            advice = [f"{found['advice']}, or name the right column with --items-id"]
        raise Problem("\n".join([f"{sample.origin}: {found['finding']}.", *advice]))


def account_for_id(section: Section, sample: Sample, item: str) -> None:
    matched, used = sample.db.rows(
        "select count(*) filter (item_id in (select item_id from raw_items)), count(*) "
        "from (select distinct item_id from pairs)"
    )[0]
    has = Fate("id", f"it has {matched:,} of the interactions' {used:,} items")
    section.fates.pop(item, None)
    section.fates = {item: [has]} | section.fates  # it is listed first
