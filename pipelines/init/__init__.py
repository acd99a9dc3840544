"""Writes a study file from a user's own files. It asks where it cannot tell."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pipelines.init.content import choose_title
from pipelines.init.draft import QUESTION, Section, render
from pipelines.init.interactions import draft_interactions
from pipelines.init.items import draft_items
from pipelines.init.protocol import draft_protocol
from pipelines.init.returns import ask_about_returned_pairs
from pipelines.init.sample import Sample
from pipelines.init.text import draft_text
from pipelines.init.upload import Upload
from pipelines.scratch import scratch_folder
from pipelines.study.lineup import default_lineup
from pipelines.study.protocol import SPLITS
from pipelines.warehouse.database import Database

_MOST_ABLATED = 8  # each attribute costs a run of every content recommender


class Draft(NamedTuple):
    text: str
    questions: list[str]
    """The lines of the text's questions."""


def draft_study(output: Path, interactions: Upload, items: Upload | None) -> Draft:
    """Draft a study file. Every row has been read as a run will read it."""
    home = output.absolute().parent.resolve()
    with scratch_folder() as folder, Database(Path(folder, "db")) as db:
        events = Sample.of(db, replace(interactions, folder=home))
        catalogue = Sample.of(db, replace(items, folder=home)) if items else None
        survey = draft_interactions(events, catalogue)
        read = survey.section
        if catalogue:
            listed, content = draft_items(catalogue, events, read.keys["item"])
            attributes = listed.keys["attributes"]
        else:
            attributes = read.keys.get("attributes", [])
            listed, content = _title_alone(events, read, attributes), events
        protocol = draft_protocol(db)
        ask_about_returned_pairs(survey, protocol)
        sections = [read, listed, protocol, *_method(read, protocol, content, attributes)]
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", output.stem).strip("_-")[:64] or "study"
    sections = [section for section in sections if section.keys]
    questions = [line for section in sections for line in section.account(only=QUESTION)]
    return Draft(render(name, sections), questions)


def _title_alone(events: Sample, read: Section, attributes: list[str]) -> Section:
    """With no catalogue, [items] can still name a column of the interactions as the title."""
    section = Section("items")
    if title := choose_title(events, attributes):
        section.set("title", title, "What the report calls an item.")
    return section


def _method(
    read: Section, protocol: Section, content: Sample, attributes: list[str]
) -> list[Section]:
    lineup = Section("recommenders")
    lineup.keys |= default_lineup(
        SPLITS[protocol.keys["split"]],
        has_content=bool(attributes),
        has_time="time" in read.keys,
        has_order="order" in read.keys,
    )
    if not attributes:
        lineup.note("There is no content, so only collaborative recommenders are compared.")
        return [lineup]
    analysis = Section("analysis")
    analysis.set("curve", True, "Also show how the answer changes with fewer users.")
    if len(attributes) <= _MOST_ABLATED:
        analysis.set("ablation", True, "Also show what each attribute gives alone.")
    return [draft_text(content, attributes), analysis, lineup]
