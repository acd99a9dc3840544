"""Steps that gather the items' content from all of a study's sources."""

import json
from collections import Counter
from collections.abc import Callable, Sequence

import polars as pl

from pipelines.sources.content import LISTS, ContentSource, Record
from pipelines.sources.web.fetcher import Fetcher
from pipelines.steps.merge import merge_steps
from pipelines.study.data import Data
from pipelines.warehouse.build import Build
from pipelines.warehouse.fingerprint import digest
from pipelines.warehouse.parse import relations_read
from pipelines.warehouse.step import Step
from recsys.errors import Problem

# All folds read the same content, so it may hold only what all of them know.
_POST_TAGS = """with known_to_all as (
    select user_id, item_id
    from known
    inner join users using (user_code)
    inner join catalogue using (item_code)
    group by all
    having count(*) = (select count(*) from folds)
)

select item_id, list_sort(flatten(list(tags))) as tags
from raw_interactions
semi join known_to_all using (user_id, item_id)
group by item_id"""


def content_steps(data: Data, fetcher: Callable[[Build], Fetcher]) -> list[Step]:
    tags = [_post_tags()] if data.interactions.has_tags else []
    sources = {f"raw_content_{n}": it for n, it in enumerate(data.content_sources, start=1)}
    fetched = [
        _content(name, source, f"raw_{source.link}s" if data.link_source(source) else None, fetcher)
        for name, source in sources.items()
    ]
    return [*tags, *fetched, *merge_steps(["raw_items", *(it.name for it in tags)], sources)]


def _post_tags() -> Step:
    return Step(
        name="post_tags",
        layer="sources",
        description="The tags of the posts that every fold knows. One row per item.",
        definition=_POST_TAGS,
        make=lambda build: build.db.run(f"create table post_tags as {_POST_TAGS}"),
        language="sql",
        deps=relations_read(_POST_TAGS),
        published=False,
    )


def _content(
    name: str, source: ContentSource, links: str | None, fetcher: Callable[[Build], Fetcher]
) -> Step:
    def make(build: Build) -> None:
        linked = f"{source.link} from catalogue left join {links} using (item_id)"
        pairs = build.db.rows(
            f"select item_id, {linked if links else 'item_id from catalogue'} order by all desc"
        )
        keys = dict.fromkeys((item for item, _ in pairs), None) | {
            item: key for item, link in pairs if link and (key := source.key(str(link)))
        }
        if not (wanted := sorted(set(filter(None, keys.values())))):
            raise Problem(f"{source.source}: no item has a valid {source.link}, such as 114709")
        records = {it.key: it for it in source.records(wanted, fetcher(build), build.db)}
        _require_enough(source, list(records.values()), len(wanted))
        rows = [_row(item, records.get(key or "")) for item, key in keys.items()]
        with build.db.viewing(pl.DataFrame(rows, _schema(source))) as frame:
            build.db.run(f"create table {name} as from {frame}")

    inputs = tuple(source.inputs())
    settings = source.model_dump(mode="json", exclude={"min_fill"})
    settings["file_names"] = digest([it.name for it in inputs])  # a page's name says whose it is
    return Step(
        name=name,
        layer="sources",
        description=f"What {source.source} says of each item. One row per catalogue item.",
        definition=json.dumps(settings, indent=2),
        make=make,
        deps=("catalogue", links) if links else ("catalogue",),
        inputs=inputs,
        published=False,
    )


def _require_enough(source: ContentSource, records: Sequence[Record], wanted: int) -> None:
    missing = [record for record in records if record.status in ("blocked", "failed")]
    if len(missing) <= source.allow_missing:
        return
    counts = Counter(record.status for record in missing)
    how_many = " and ".join(f"{count:,} {status}" for status, count in counts.items())
    # A cause that ended the crawl is that of every later page too.
    last = next(record for record in missing if record.reason == missing[-1].reason)
    said = [
        f"{source.source}: of {wanted:,} pages, {how_many}, such as {last.origin}: {last.reason}"
    ]
    if not source.path:
        said += [
            source.local_route,
            "What was fetched is kept; the next run asks only for the rest",
        ]
    if len(missing) < wanted:
        said.append(f"To go on without them, set allow_missing = {len(missing)}")
    raise Problem(". ".join(said))


def _schema(source: ContentSource) -> dict[str, pl.DataType]:
    about = {name: pl.String() for name in ("item_id", "_status", "_reason", "_origin")}
    values = {it: pl.List(pl.String) if it in LISTS else pl.String() for it in source.attributes}
    return {**about, "_fetched_at": pl.Datetime("us"), **values}


def _row(item: str, record: Record | None) -> dict[str, object]:
    if record is None:
        return {"item_id": item, "_status": "absent"}
    return {
        **{name: value for name, value in record.values.items() if value},
        "item_id": item,
        "_status": record.status,
        "_reason": record.reason,
        "_origin": record.origin,
        "_fetched_at": record.fetched_at and record.fetched_at.replace(tzinfo=None),
    }
