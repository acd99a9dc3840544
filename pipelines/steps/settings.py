"""The study's settings as tables, so that no SQL has to be generated from them."""

import json
from collections.abc import Sequence

from pipelines.steps.tables import settings_table, shared_columns
from pipelines.study.lineup import Member
from pipelines.study.protocol import SPLITS
from pipelines.study.study import Study
from pipelines.warehouse.fingerprint import digest
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column


def settings_steps(study: Study) -> list[Step]:
    metric, k = study.protocol.primary_metric
    label = study.protocol.measured[metric].label
    primary = settings_table(
        "primary_metric",
        "The measure that tuning and the verdict go by. One row.",
        [{"metric": metric, "k": k, "measure": f"{label}@{k}"}],
        **shared_columns(metric="varchar", k="integer"),
        measure=Column("varchar", "Its name in the report, such as MAP@10."),
    )
    return [_protocol(study), primary, _setup(study)]


def lineup_step(study: Study, members: Sequence[Member], repeats: bool) -> Step:
    asked = {member.name for member in study.members}
    rows = [
        {
            "recommender": member.name,
            "position": position,
            "asked": member.name in asked,
            "algorithm": member.entry.algorithm,
            "family": member.family,
            "gist": member.recommender.gist,
            "effort": member.recommender.effort,
            "tuned": member.is_tuned,
            "learnt": member.recommender.is_learnt,
            "members": member.recommender.members or None,
            "attributes": member.recommender.attributes,
            "variant_of": member.variant_of,
            "entry": f"{member.name} = {member.entry.as_toml({})}",
            "settings": json.dumps(member.recommender.settings(), separators=(",", ":")),
            "compared": member.answers(repeats),
            "max_k": study.protocol.primary_metric[1] if study.is_brief(member) else None,
        }
        for position, member in enumerate(members, start=1)
    ]
    columns = shared_columns(
        recommender="varchar",
        asked="boolean",
        position="integer",
        algorithm="varchar",
        family="varchar",
        tuned="boolean",
        learnt="boolean",
        members="varchar[]",
        attributes="varchar[]",
        variant_of="varchar",
        settings="varchar",
        entry="varchar",
        compared="boolean",
        max_k="integer",
        gist="varchar",
        effort="integer",
    )
    description = "The recommenders, with those that only the analyses use. One row for each."
    return settings_table("lineup", description, rows, **columns)


def _protocol(study: Study) -> Step:
    """The table has every split's settings; those of other splits are null."""
    protocol, source = study.protocol, study.interactions
    columns = {
        name: column
        for split in SPLITS.values()
        for name, field in split.model_fields.items()
        for column in field.metadata
        if isinstance(column, Column)
    }
    ordered_by = "time" if source.has_time else "order"
    row = dict.fromkeys(columns) | protocol.model_dump(mode="json", include=set(columns))
    row |= {
        "repeats": protocol.tests_repeats,
        "exclusion": protocol.exclude,
        "min_rating": source.min_rating,
        "ordered_by": ordered_by if protocol.follows_order else None,
        "follows_calendar": protocol.follows_calendar,
        "has_order": source.has_time or source.has_order,
        "has_items_file": study.has_items_file,
    }
    return settings_table(
        "protocol",
        "How the recommenders are tested, from the study file. One row.",
        [row],
        **columns,
        exclusion=Column("varchar", "The exclude setting: what is kept off a user's list."),
        min_rating=Column("double", "The lowest positive rating; null if every row is positive."),
        ordered_by=Column("varchar", "time or order, if the split needs every row to have one."),
        follows_calendar=Column("boolean", "Whether a fold knows only the past, of all users."),
        has_order=Column("boolean", "Whether the rows have a time or an order."),
        has_items_file=Column(
            "boolean", "Whether the items are listed apart from the interactions."
        ),
    )


def _setup(study: Study) -> Step:
    asked = study.protocol.model_dump(mode="json", exclude={"cutoffs", "primary", "metrics"})
    asked |= {role: path and path.name for role, path in study.protocol.files.items()}
    rows = study.interactions.model_dump(mode="json", include={"min_rating", "where", "target"})
    return settings_table(
        "setup",
        "Tells which publications' figures can be compared. One row.",
        [{"setup": digest(asked, rows)[:12]}],
        **shared_columns(setup="varchar"),
    )
