"""The [interactions] table."""

from pipelines.init import names
from pipelines.init.content import describes_items, text_columns
from pipelines.init.draft import Section
from pipelines.init.sample import Sample
from pipelines.sources.tables.spellings import NUMBER, TIME, Kind
from pipelines.sources.tables.table import loosely
from pipelines.warehouse.database import identifier, literal
from recsys.errors import Problem
from recsys.settings import quoted

_PLACEHOLDERS = (
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "<na>",
    "guest",
    "anonymous",
    "(not set)",
)
_THRESHOLDS = {1: 1, 5: 4, 10: 7}  # by the top of the scale
_MOST_UNRATED = 0.2


def draft_interactions(sample: Sample, catalogue: Sample | None) -> Section:
    section = Section("interactions", {"path": sample.upload.path})
    users = names.USER.candidates(sample.singles)
    is_named = users or "user" in sample.upload.given
    if catalogue and not is_named and names.USER.candidates(catalogue.singles):
        raise Problem(
            f"{catalogue.upload.path} names users and {sample.upload.path} does not. Give the "
            "interactions first and the items second, or pass --user"
        )
    user = _choose(sample, "user", users)
    items = names.ITEM.candidates(name for name in sample.singles if name != user)
    listed = set(map(loosely, catalogue.singles if catalogue else ()))
    item = _choose(sample, "item", [name for name in items if loosely(name) in listed] or items)
    for name in (user, item):
        sample.require_header(name, f"select {sample.rows.text(name)} from {sample.rows.sql}")
    section.keys |= {"user": user, "item": item}
    with sample.upload.asking():
        if rating := _optional(sample, "rating", names.RATING, NUMBER):
            _rate(section, sample, rating)
        if time := _optional(sample, "time", names.TIME, TIME):
            section.set("time", time)
        _filter(section, sample, [user, item])
    if not catalogue and "attributes" not in sample.upload.given:
        _describe(section, sample, user, item)
    for key, value in sample.upload.given.items():
        if key not in section.keys and value not in ("", []):
            section.set(key, value)
    _warn(section, sample, [user, item])
    return section


def _choose(sample: Sample, key: str, candidates: list[str]) -> str:
    if key in sample.upload.given:
        return sample.own_name(sample.upload.given[key])
    if len(candidates) != 1:
        raise sample.question(key, f"the {key}", candidates)
    return candidates[0]


def _optional(sample: Sample, key: str, role: names.Role, kind: Kind) -> str | None:
    if sample.upload.given.get(key) == "":
        return None
    candidates = role.candidates(
        name
        for name in sample.singles
        if role.fits(name) and not names.NOT_THE_EVENTS.mark(name) and _mostly(sample, name, kind)
    )
    return _choose(sample, key, candidates) if candidates or key in sample.upload.given else None


def _mostly(sample: Sample, name: str, kind: Kind) -> bool:
    """A few bad values do not hide a column: reading it whole then names their lines."""
    readings = ", ".join(read("text") for read in kind.conventions.values())
    values = f"select {sample.rows.text(name)} as text from {sample.rows.sql} limit 2000"
    share = sample.rows.db.value(
        f"select avg((coalesce({readings}) is not null)::int) from ({values}) "
        f"where {kind.is_given('text')}"
    )
    return (share or 0) >= 0.5


def _rate(section: Section, sample: Sample, column: str) -> None:
    section.set("rating", column)
    if "min_rating" in sample.upload.given:
        section.set("min_rating", sample.upload.given["min_rating"])
        return
    rating = sample.rows.reading(column, NUMBER).sql
    low, top, unrated = sample.select(
        f"min({rating}), max({rating}), avg((coalesce({rating}, 0) <= 0)::int)"
    )[0]
    span = f"Ratings run from {low or 0:g} to {top or 0:g}"
    if top not in _THRESHOLDS or low == top:
        section.reasons["rating"] = f"{span}. Every row counts as liked, unless you set min_rating."
    elif top > 1 and unrated > _MOST_UNRATED:
        section.reasons["rating"] = (
            f"{span}, but {unrated:.0%} of rows have none above 0. So every row counts as liked, "
            "unless you set min_rating."
        )
    else:
        section.set("min_rating", _THRESHOLDS[top], f"{span}. This and above counts as liked.")


def _filter(section: Section, sample: Sample, ids: list[str]) -> None:
    """Leave out returns, and the one great user that a word for "nobody" would make."""
    if "where" in sample.upload.given:
        return
    conditions, reasons = [], []
    quantities = names.QUANTITY.candidates(sample.singles)
    if len(quantities) == 1 and 0 < sample.share(quantities[0], r"^-\d") < 0.5:
        conditions.append(f"{identifier(quantities[0])} > 0")
        reasons.append("A negative quantity is taken to be a return.")
    for name in ids:
        for value in sample.commonest(name, 3):
            if value.lower() in _PLACEHOLDERS:
                conditions.append(f"{identifier(name)} != {literal(value)}")
                reasons.append(f'"{value}" is taken to mean that a row has no {name}.')
    if conditions:
        section.set("where", " and ".join(conditions), " ".join(reasons))


def _describe(section: Section, sample: Sample, user: str, item: str) -> None:
    texts = text_columns(sample, [user, item, section.keys.get("time", "")])
    if content := [name for name in texts if describes_items(sample, name, user, item)]:
        reason = "Content: text that is the same for nearly all the users of an item."
        section.set("attributes", content, reason)
    if rest := [name for name in texts if name not in content]:
        section.note(f"Not content, as it may describe the user or the event: {quoted(rest)}.")


def _warn(section: Section, sample: Sample, ids: list[str]) -> None:
    for name in names.EVENT.candidates(sample.singles):
        if "where" not in sample.upload.given and 1 < len(kinds := sample.commonest(name, 9)) < 9:
            example = f"{identifier(name)} = {literal(kinds[0])}"
            section.note(
                f'Rows count alike, whatever their "{name}" ({", ".join(kinds)}). '
                f"To keep only some, put a condition such as {example} in where."
            )
    for name in ids:
        if sample.share(name, r"^\d[.,]\d{1,5}E\+\d\d$"):
            section.note(
                f'Warning: "{name}" has ids such as 9.78014E+12. A spreadsheet has rounded them, '
                "so different ids may have become one. Export that column again as text."
            )
