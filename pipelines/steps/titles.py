"""What each item is called, where people read lists."""

from pipelines.sources.prose import NO_TITLE, WORD
from pipelines.steps.sql import GLOSSARY
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import Database, identifier
from pipelines.warehouse.step import Step

_HINTS = ("title", "name")


def titles_step() -> Step:
    return Step(
        name="titles",
        layer="data",
        description="What each item is called. One row per catalogue item.",
        definition="{}",
        make=_make,
        deps=("raw_items", "items", "catalogue"),
        columns=GLOSSARY,
    )


def _make(build: Build) -> None:
    guessed = identifier(_likeliest_title(build.db))
    build.db.run(
        f"""
        create table titles as
        with named as (select item_id, min(_title) as title from raw_items group by all)
        select
            item_code,
            item_id,
            coalesce(named.title, nullif(trim(items.{guessed}::varchar), ''), item_id) as title
        from catalogue
        left join named using (item_id)
        left join items using (item_id)
        order by item_code
        """
    )


def _likeliest_title(db: Database) -> str:
    """Return the attribute that reads like a name: short, in words, and seldom shared."""
    if db.value("select count(_title) from raw_items"):
        return "item_id"
    fitness = {"item_id": 0.0}
    for name, kind in db.columns("items").items():
        if name == "item_id" or kind != "VARCHAR":
            continue
        column, is_named = identifier(name), any(hint in name.lower() for hint in _HINTS)
        distinct, titled = db.rows(
            f"select count(distinct {column}) / count({column}), "
            f"avg((regexp_matches({column}, ?) and not regexp_matches({column}, ?))::int) "
            "from items",
            r"\pL" if is_named else WORD,
            NO_TITLE,
        )[0]
        if titled and titled > 0.5 and distinct > 0.5:
            fitness[name] = distinct + is_named
    return max(fitness, key=fitness.__getitem__)
