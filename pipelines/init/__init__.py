"""Writes a study file from a user's own files. It asks where it cannot tell."""

import re
from pathlib import Path

from pipelines.init.draft import Section, render
from pipelines.init.interactions import draft_interactions
from pipelines.init.items import draft_items
from pipelines.init.protocol import draft_protocol
from pipelines.init.sample import Sample, Upload
from pipelines.init.text import draft_text
from pipelines.scratch import scratch_folder
from pipelines.study.lineup import default_lineup
from pipelines.study.protocol import SPLITS
from pipelines.warehouse.database import Database


def draft_study(output: Path, interactions: Upload, items: Upload | None) -> str:
    """Return the text of a study file. Every row has been read as a run will read it."""
    with scratch_folder() as folder, Database(Path(folder, "db")) as db:
        events = Sample.of(db, interactions)
        catalogue = Sample.of(db, items) if items else None
        sections = [draft_interactions(events, catalogue)]
        if catalogue:
            sections.append(draft_items(catalogue, sections[0].keys["item"]))
        attributes = sections[-1].keys.get("attributes", [])
        sections += _method(db, catalogue or events, attributes, "time" in sections[0].keys)
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", output.stem).strip("_-")[:64] or "study"
    return render(name, sections, output.absolute().parent)


def _method(db: Database, content: Sample, attributes: list[str], has_time: bool) -> list[Section]:
    users, items = db.rows("select count(distinct user_id), count(distinct item_id) from pairs")[0]
    protocol, lineup = draft_protocol(db), Section("recommenders")
    lineup.keys |= default_lineup(
        has_content=bool(attributes),
        baselines=SPLITS[protocol.keys["split"]].baselines(has_time=has_time),
        users=users,
        items=items,
    )
    if not attributes:
        lineup.note("There is no content, so only collaborative recommenders are compared.")
        return [protocol, lineup]
    analysis = Section("analysis")
    analysis.set("curve", True, "Also show how the answer changes with fewer users.")
    analysis.set("ablation", True, "Also show what each attribute gives alone.")
    return [protocol, draft_text(content, attributes), analysis, lineup]
