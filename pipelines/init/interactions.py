"""The [interactions] table."""

from pipelines.init import filters, names
from pipelines.init.content import describes_items, drop_lists_of_users, text_columns
from pipelines.init.draft import Section
from pipelines.init.ratings import draft_threshold
from pipelines.init.sample import Sample
from pipelines.sources.files import InteractionsFile
from pipelines.sources.tables.spellings import NUMBER, TIME, Kind
from pipelines.sources.tables.table import loosely
from pipelines.warehouse.database import Database, identifier, literal
from recsys.errors import Problem
from recsys.settings import quoted


def draft_interactions(sample: Sample, catalogue: Sample | None) -> Section:
    """Choose the keys, and leave the rows that they give in `usable_rows` and `pairs`."""
    db, upload = sample.rows.db, sample.upload
    with upload.asking():
        section = _draft_columns(sample, catalogue)
        _load_events(db, upload.settings(InteractionsFile, section.keys))
    filters.drop_stray_dates(section, sample)
    if "rating" in section.keys and "min_rating" not in section.keys:
        draft_threshold(db, section)
    source = upload.settings(InteractionsFile, section.keys)
    _load_pairs(db, source)
    if own := source.own_items():
        with own.query(db) as rows:  # which refuses text that users wrote
            db.run(f"create table items as {rows}")
        drop_lists_of_users(section, sample)
    return section


def _draft_columns(sample: Sample, catalogue: Sample | None) -> Section:
    given = sample.upload.given
    section = Section("interactions", {"path": sample.upload.path})
    user, item = ids = _ids(sample, catalogue)
    section.keys |= {"user": user, "item": item}
    whole = sample.in_full(having=ids)
    for key in ("rating", "time"):
        if given.get(key):
            sample.own_name(given[key])  # so that a mistake is told all the file's columns
    if rating := _optional(whole, "rating", names.RATING, NUMBER):
        section.set("rating", rating)
        if "min_rating" in given:
            section.set("min_rating", given["min_rating"])
    if time := _optional(whole, "time", names.TIME, TIME):
        section.set("time", time)
    if given.get("order"):
        section.set("order", sample.own_name(given["order"]))
    if "where" not in given:
        filters.drop_returns(section, whole)
        for name in ids:
            filters.drop_placeholders(section, whole, name)
    if not catalogue and "attributes" not in given:
        _describe(section, sample, user, item)
    for key, value in given.items():
        if key not in section.keys and value not in ("", []):
            section.set(key, value)
    _warn(section, whole, ids)
    return section


def _ids(sample: Sample, catalogue: Sample | None) -> list[str]:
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
    return [user, item]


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
    text = sample.rows.text(name)
    values = f"select {text} as text from {sample.rows.sql} where {kind.is_given(text)} limit 2000"
    is_read = f"{kind.by_any_convention('text')} is not null"
    return (sample.rows.db.value(f"select avg(({is_read})::int) from ({values})") or 0) >= 0.5


def _describe(section: Section, sample: Sample, user: str, item: str) -> None:
    texts = text_columns(sample, [user, item, section.keys.get("time", "")])
    if content := [name for name in texts if describes_items(sample, name, user, item)]:
        reason = "Content: text that is the same for nearly all the users of an item."
        section.set("attributes", content, reason)
    if rest := [name for name in texts if name not in content]:
        section.note(f"Not content, as it may describe the user or the event: {quoted(rest)}.")


def _warn(section: Section, sample: Sample, ids: list[str]) -> None:
    sample.note_unseen(section)
    for name in names.EVENT.candidates(sample.singles):
        if "where" not in sample.upload.given and 1 < len(kinds := sample.commonest(name, 9)) < 9:
            example = f"{identifier(name)} = {literal(kinds[0])}"
            section.note(
                f'Rows count alike, whatever their "{name}" ({", ".join(kinds)}). '
                f"To keep only some, put a condition such as {example} in where; to "
                "train on all and test on some, put it in target."
            )
    for name in ids:
        if sample.share(name, r"^\d[.,]\d{1,5}E\+\d\d$"):
            section.note(
                f'Warning: "{name}" has ids such as 9.78014E+12. A spreadsheet has rounded them, '
                "so different ids may have become one. Export that column again as text."
            )


def _load_events(db: Database, source: InteractionsFile) -> None:
    ordinal = "" if source.has_order else ", null::double as ordinal"
    with source.query(db) as rows:
        db.run(f"create table raw_interactions as select *{ordinal} from ({rows})")
    db.run(
        "create or replace view protocol as select 'time' as ordered_by; "
        "create view usable_rows as from raw_interactions "
        "where selected and user_id is not null and item_id is not null"
    )


def _load_pairs(db: Database, source: InteractionsFile) -> None:
    """Keep each user and item once. `place` sorts a user's pairs, where anything does."""
    liked = (
        "true" if source.min_rating is None else f"coalesce(rating >= {source.min_rating}, false)"
    )
    known = "time" if source.has_time else "ordinal"
    step = "time::date" if source.has_time else "ordinal"
    db.run(
        f"create table pairs as select user_id, item_id, bool_or({liked}) as liked, "
        f"min(time)::date as day, min({step}) < max({step}) as is_repeated, "
        f"min({{time: time, ordinal: ordinal}}) filter ({known} is not null) as place "
        "from usable_rows group by all"
    )
    db.run("create view interactions as select user_id, item_id from pairs where liked")
