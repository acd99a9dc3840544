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

_MOST_ABLATED = 8  # each attribute costs a run of every content recommender


def draft_study(output: Path, interactions: Upload, items: Upload | None) -> str:
    """Return the text of a study file. Every row has been read as a run will read it."""
    with scratch_folder() as folder, Database(Path(folder, "db")) as db:
        events = Sample.of(db, interactions)
        catalogue = Sample.of(db, items) if items else None
        sections = [draft_interactions(events, catalogue)]
        if catalogue:
            sections.append(draft_items(catalogue, sections[0].keys["item"]))
        attributes = sections[-1].keys.get("attributes", [])
        sections += _method(db, sections[0], catalogue or events, attributes)
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", output.stem).strip("_-")[:64] or "study"
    return render(name, sections, output.absolute().parent)


def _method(db: Database, read: Section, content: Sample, attributes: list[str]) -> list[Section]:
    protocol, lineup = draft_protocol(db), Section("recommenders")
    lineup.keys |= default_lineup(
        SPLITS[protocol.keys["split"]],
        has_content=bool(attributes),
        has_time="time" in read.keys,
        has_order="order" in read.keys,
    )
    if not attributes:
        lineup.note("There is no content, so only collaborative recommenders are compared.")
        return [protocol, lineup]
    analysis = Section("analysis")
    analysis.set("curve", True, "Also show how the answer changes with fewer users.")
    if len(attributes) <= _MOST_ABLATED:
        analysis.set("ablation", True, "Also show what each attribute gives alone.")
    return [protocol, draft_text(content, attributes), analysis, lineup]
