"""Steps that gather the items' content from all of a study's sources."""

import json
from collections import Counter
from collections.abc import Callable, Sequence

import polars as pl

from pipelines.sources.content import LISTS, ContentSource, Record
from pipelines.sources.web.fetcher import Fetcher
from pipelines.steps.merge import merge_steps
from pipelines.steps.post_tags import post_tags_step
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.fingerprint import digest
from pipelines.warehouse.step import Step
from recsys.errors import Problem


def content_steps(study: Study, fetcher: Callable[[Build], Fetcher]) -> list[Step]:
    tags = [post_tags_step(study)] if study.interactions.has_tags else []
    sources = {
        f"raw_content_{n}": source for n, source in enumerate(study.content_sources, start=1)
    }
    fetched = [
        _content(
            name, source, f"raw_{source.link}s" if study.link_source(source) else None, fetcher
        )
        for name, source in sources.items()
    ]
    return [*tags, *fetched, *merge_steps(["raw_items", *(step.name for step in tags)], sources)]


def _content(
    name: str, source: ContentSource, links: str | None, fetcher: Callable[[Build], Fetcher]
) -> Step:
    def make(build: Build) -> None:
        linked = f"{source.link} from catalogue_ids left join {links} using (item_id)"
        pairs = build.db.rows(
            f"select item_id, {linked if links else 'item_id from catalogue_ids'} order by all desc"
        )
        keys = dict.fromkeys((item for item, _ in pairs), None) | {
            item: key for item, link in pairs if link and (key := source.key(str(link)))
        }
        if not (wanted := sorted(set(filter(None, keys.values())))):
            raise Problem(f"{source.source}: no item has a valid {source.link}, such as 114709")
        records = {
            record.key: record for record in source.records(wanted, fetcher(build), build.db)
        }
        missing = [record for record in records.values() if record.status in ("blocked", "failed")]
        _require_enough(source, missing, len(wanted))
        if (missing and not source.path) or not source.is_repeatable:
            build.note_unrepeatable()
        rows = [_row(item, records.get(key or "")) for item, key in keys.items()]
        with build.db.viewing(pl.DataFrame(rows, _schema(source))) as frame:
            build.db.run(f"create table {name} as from {frame}")

    inputs = tuple(source.inputs())
    settings = source.model_dump(mode="json", exclude={"min_fill"})
    # A page's name says whose it is.
    settings["file_names"] = digest([file.name for file in inputs])
    return Step(
        name=name,
        layer="sources",
        description=f"What {source.source} says of each item. One row per catalogue item.",
        definition=json.dumps(settings, indent=2),
        make=make,
        deps=("catalogue_ids", links) if links else ("catalogue_ids",),
        inputs=inputs,
        published=False,
        uses=(type(source).__module__,),
        usable="_status = 'found'" if inputs else None,  # allow_missing guards what is fetched
    )


def _require_enough(source: ContentSource, missing: Sequence[Record], wanted: int) -> None:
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
    values = {
        name: pl.List(pl.String) if name in LISTS else pl.String() for name in source.attributes
    }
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
