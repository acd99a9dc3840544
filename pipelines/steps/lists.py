"""Steps that run the recommenders and write their lists back as tables."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count

from pipelines.steps.hybrid import hybrid_rankings
from pipelines.steps.imported import imported_rankings
from pipelines.steps.matrices import SUBSTITUTES, Purpose, fold_deps, lists_frame, read_folds
from pipelines.steps.models import LEARNING_DEPS, rankings
from pipelines.steps.sql import GLOSSARY
from pipelines.steps.tuning import TRIAL_COLUMNS, tune, tuned_model
from pipelines.study.lineup import Member
from pipelines.study.own_models import Imported
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import literal
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import create_table
from recsys.errors import Problem
from recsys.hybrid import DEPTH, Hybrid
from recsys.topk import Ranking


class Lineup:
    """Each recommender has private tables: its lists for each purpose, and its tuning's trials."""

    def __init__(self, study: Study, live_depth: int = 10) -> None:
        self._study, self._live_depth = study, live_depth
        # Two lists together are compared with one of twice the length.
        self._depth = max(*study.protocol.cutoffs, 2 * study.protocol.primary_metric[1])
        self._members = {member.name: member for member in study.lineup}
        self._slugs: dict[str, str] = {}
        for name in self._members:
            self._slugs[name] = next(it for it in _slugs(name) if it not in self._slugs.values())

    def steps(self) -> list[Step]:
        tuned = [it for it in self._members.values() if it.entry.space and not it.variant_of]
        return [
            *map(self._trials_step, tuned),
            *(self._lists_step(name, purpose) for purpose in SUBSTITUTES for name in self._members),
            self._all_lists(),
            self._all_trials(tuned),
        ]

    def lists_table(self, name: str, purpose: Purpose) -> str:
        return f"{purpose}_lists_{self._slugs[name]}".removeprefix("test_")

    def trials_table(self, member: Member) -> str | None:
        """An ablation variant takes the settings that its parent's tuning found."""
        return (
            f"trials_{self._slugs[member.variant_of or member.name]}"
            if member.entry.space
            else None
        )

    def _lists_step(self, name: str, purpose: Purpose) -> Step:
        member, table = self._members[name], self.lists_table(name, purpose)
        in_hybrid = any(name in other.combines for other in self._members.values())
        depth = max(self._live_depth if purpose == "live" else self._depth, DEPTH * in_hybrid)

        # What has been released depends on the day.
        as_of = {"day": str(datetime.now(UTC).date())} if purpose == "live" else {}

        def make(build: Build) -> None:
            with blamed(name):
                found = self._rankings(build, member, purpose, depth)
            with build.db.viewing(lists_frame(build.load(read_folds, purpose), found)) as frame:
                build.db.run(f"create table {table} as from {frame}")

        return Step(
            name=table,
            layer="recommenders" if purpose == "test" else purpose,
            description=f"The {purpose} lists of {name}. {member.model.__doc__}",
            definition=self._definition(member, depth=depth, **as_of),
            make=make,
            deps=(*fold_deps(purpose), *self._own_deps(member, purpose)),
            inputs=member.inputs,
            columns=GLOSSARY,
            published=False,
        )

    def _rankings(
        self, build: Build, member: Member, purpose: Purpose, depth: int
    ) -> dict[int, Ranking]:
        if isinstance(member.model, Imported):
            return imported_rankings(build, member.model, purpose, depth)
        if isinstance(member.model, Hybrid):
            return hybrid_rankings(build, member.model, self.lists_table, purpose, depth)
        model = tuned_model(build, member, self.trials_table(member))
        return rankings(build, self._study, member, model, purpose, depth)

    def _own_deps(self, member: Member, purpose: Purpose) -> list[str]:
        if member.combines:
            purposes = dict.fromkeys([purpose, "validation"] if member.is_learnt else [purpose])
            lists = [self.lists_table(name, it) for name in member.combines for it in purposes]
            return [*lists, *(LEARNING_DEPS if member.is_learnt else ())]
        return [*["items"] * member.reads_content, *filter(None, [self.trials_table(member)])]

    def _definition(self, member: Member, **more: object) -> str:
        text = self._study.text.model_dump() if member.reads_content else {}
        settings = member.model.model_dump(mode="json")
        return json.dumps({"algorithm": member.entry.algorithm} | settings | text | more, indent=2)

    def _trials_step(self, member: Member) -> Step:
        table = str(self.trials_table(member))

        def make(build: Build) -> None:
            with blamed(member.name):
                create_table(build.db, table, TRIAL_COLUMNS, tune(build, self._study, member))

        return Step(
            name=table,
            layer="tuning",
            description=f"The settings tried for {member.name}. One row per trial.",
            definition=self._definition(
                member, tune=member.entry.space, entry=[member.name, member.entry.as_toml({})]
            ),
            make=make,
            deps=(*LEARNING_DEPS, *["items"] * member.reads_content),
            inputs=member.inputs,
            columns={name: column.meaning for name, column in TRIAL_COLUMNS.items()},
            published=False,
        )

    def _all_lists(self) -> Step:
        tables = {name: self.lists_table(name, "test") for name in self._members}
        selects = [
            f"select {literal(name)} as recommender, * from {table} where rank <= {self._depth}"
            for name, table in tables.items()
        ]
        description = "Every list, in codes. One row per recommender, fold, user and rank."
        return _union("lists", "results", description, selects, [*tables.values()], GLOSSARY)

    def _all_trials(self, tuned: list[Member]) -> Step:
        tables = [str(self.trials_table(member)) for member in tuned]
        nulls = ", ".join(f"null::{it.type} as {name}" for name, it in TRIAL_COLUMNS.items())
        selects = [f"select {nulls} where false", *(f"from {table}" for table in tables)]
        meanings = {name: column.meaning for name, column in TRIAL_COLUMNS.items()}
        description = "What tuning tried. One row per recommender and trial."
        return _union("trials", "tuning", description, selects, tables, meanings)


@contextmanager
def blamed(recommender: str) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise Problem(f"recommender {recommender}: {problem}") from problem


def _slugs(recommender: str) -> Iterator[str]:
    """Yield names that both SQL and Dagster take unquoted."""
    plain = re.sub(r"[^a-z0-9]", "_", recommender.lower()).strip("_")
    yield plain
    yield from (f"{plain}_{number}" for number in count(2))


def _union(
    name: str, layer: str, about: str, selects: list[str], deps: list[str], columns: dict[str, str]
) -> Step:
    union = "\nunion all\n".join(selects)
    return Step(
        name=name,
        layer=layer,
        description=about,
        definition=union,
        make=lambda build: build.db.run(f"create view {name} as {union}"),
        kind="view",
        language="sql",
        deps=tuple(deps),
        columns=columns,
    )
