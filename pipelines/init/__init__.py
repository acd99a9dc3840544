"""Writes a study file from a user's own files. It asks where it cannot tell.

The user's file and flags are an `Upload`, whose rows are copied into a scratch database as a
`Sample`. Each table of the study file is drafted as a `Section`, which records every column's fate.
A *question* goes into the file as a comment. A *doubt* stops init until a flag settles it.
"""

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
from pipelines.init.sampling import take_sample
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


def draft_study(output: Path, events: Upload, catalogue: Upload | None) -> Draft:
    """Draft a study file. Every row has been read as a run will read it."""
    folder = output.absolute().parent.resolve()
    with scratch_folder() as scratch, Database(Path(scratch, "db")) as db:
        sections = _draft_sections(
            take_sample(db, replace(events, folder=folder)),
            take_sample(db, replace(catalogue, folder=folder)) if catalogue else None,
        )
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", output.stem).strip("_-")[:64] or "study"
    questions = [line for section in sections for line in section.account(only=QUESTION)]
    return Draft(render(name, sections), questions)


def _draft_sections(events: Sample, catalogue: Sample | None) -> list[Section]:
    survey = draft_interactions(events, catalogue)
    interactions = survey.section
    if catalogue:
        items, content = draft_items(catalogue, events, interactions.keys["item"])
        attributes = items.keys["attributes"]
    else:
        attributes = interactions.keys.get("attributes", [])
        items, content = _title_alone(events, attributes), events
    protocol = draft_protocol(events.db)
    ask_about_returned_pairs(survey, protocol)
    sections = [interactions, items, protocol]
    if attributes:
        sections += [draft_text(content, attributes), _analysis(attributes)]
    sections.append(_lineup(interactions, protocol, has_content=bool(attributes)))
    return [section for section in sections if section.keys]


def _title_alone(events: Sample, attributes: list[str]) -> Section:
    """With no catalogue, [items] can still name a column of the interactions as the title."""
    section = Section("items")
    if title := choose_title(events, attributes):
        section.set("title", title, "What the report calls an item.")
    return section


def _analysis(attributes: list[str]) -> Section:
    section = Section("analysis")
    section.set("curve", True, "Also show how the answer changes with fewer users.")
    if len(attributes) <= _MOST_ABLATED:
        section.set("ablation", True, "Also show what each attribute gives alone.")
    return section


def _lineup(interactions: Section, protocol: Section, *, has_content: bool) -> Section:
    lines = default_lineup(
        SPLITS[protocol.keys["split"]],
        has_content=has_content,
        has_time="time" in interactions.keys,
        has_order="order" in interactions.keys,
    )
    section = Section("recommenders", lines)
    if not has_content:
        section.note("There is no content, so only collaborative recommenders are compared.")
    return section
