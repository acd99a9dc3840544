"""The rows to leave out: returns, words for "nobody", and stray dates."""

from pipelines.init import names
from pipelines.init.checks import findings
from pipelines.init.draft import Section
from pipelines.init.sample import Sample
from pipelines.sources.tables.spellings import NUMBER
from pipelines.warehouse.database import identifier, literal
from recsys.errors import Problem

_PLACEHOLDERS = (
    *("na", "n/a", "#n/a", "nan", "null", "none", "<na>"),
    *("guest", "anonymous", "(not set)"),
)
_MOST_RETURNS = 0.5
_MOST_STRAY_DAYS = 20


def drop_returns(section: Section, sample: Sample) -> None:
    quantities = names.QUANTITY.candidates(sample.singles)
    if len(quantities) != 1:
        return
    (name,) = quantities
    texts = f"select {sample.rows.text(name)} as text, count(*) as n from {sample.rows.sql}"
    negative, unread = sample.rows.db.rows(
        "select sum(n) filter (number < 0) / sum(n), min(left(text, 40)) filter (number is null) "
        f"from (select *, {NUMBER.by_any_convention('text')} as number "
        f"from ({texts} group by text) where {NUMBER.is_given('text')})"
    )[0]
    if negative and negative < _MOST_RETURNS:
        _require(section, f"{identifier(name)} > 0", "A negative quantity is taken to be a return.")
    elif negative or unread:
        found = f"is negative in {negative:.0%} of rows" if negative else f'has "{unread}"'
        section.note(f'"{name}" {found}. If such rows are returns, drop them with where.')


def drop_placeholders(section: Section, sample: Sample, name: str) -> None:
    """A word for "nobody" would make one great user."""
    for value in sample.commonest(name, 3):
        if value.lower() in _PLACEHOLDERS:
            reason = f'"{value}" is taken to mean that a row has no {name}.'
            _require(section, f"{identifier(name)} != {literal(value)}", reason)


def drop_stray_dates(section: Section, sample: Sample) -> None:
    """Drop them from `raw_interactions` too. A filter on their very days spares all later rows."""
    db = sample.rows.db
    for found in findings(db, "no_stray_dates"):
        if "where" in sample.upload.given or len(found["stray_days"]) > _MOST_STRAY_DAYS:
            raise Problem(f"{sample.upload.path}: {found['problem']}. Pass it with --where")
        days = ", ".join(map(literal, found["stray_days"]))
        more = " and more" * (found["stray_rows"] > len(found["examples"]))
        reason = (
            "A date long after all the others is taken to be a mistake: "
            f"{', '.join(found['examples'])}{more}."
        )
        _require(section, f"{identifier(section.keys['time'])}::date not in ({days})", reason)
        db.run(f"delete from raw_interactions where time is null or time::date in ({days})")


def _require(section: Section, condition: str, reason: str) -> None:
    if "where" in section.keys:
        condition = f"{section.keys['where']} and {condition}"
        reason = f"{section.reasons['where']} {reason}"
    section.set("where", condition, reason)
