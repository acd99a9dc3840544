"""A publication's look at the running experiment: its figures, and any doubts about them."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import polars as pl

from pipelines.live.assignment import Sides
from pipelines.live.crediting import Figures, experiment_sql, user_outcomes
from pipelines.live.ledger import LISTS, LOOK, Ledger, Look
from pipelines.sources.tables.typed import read_parquet
from pipelines.study.serving import Experiment
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import Database, literal
from pipelines.warehouse.fingerprint import digest, file_hash

_CLOCK_SLACK = timedelta(minutes=15)


class Looking:
    def __init__(
        self,
        study: Study,
        experiment: Experiment,
        build: Build,
        ledger: Ledger,
        looks: list[Look],
        results: Database,
    ) -> None:
        self._db, self._ledger, self._zone = build.db, ledger, ZoneInfo(experiment.timezone)
        self._sides = Sides.of(study, experiment, build.inputs)
        (about,) = results.records("from about")
        self._publication, self._now = about["publication"], about["published_at"]
        keys = {"where", "value", "target", "min_rating", "counted"}
        self._counting = digest(study.counted_interactions.model_dump(mode="json", include=keys))
        self._experiments = looks[-1].experiment if looks else 0
        self._earlier: list[Look] = []
        if looks and self._goes_on_from(looks[-1]):
            self._earlier = [look for look in looks if look.first == looks[-1].first]
        self._kept = [look for look in self._earlier if ledger.has_lists(look)]

    def record(self, staging: Path) -> Look:
        """Write this publication's lists, and its look at what came of the earlier ones."""
        number = self._ledger.next_number()
        last = self._earlier[-1] if self._earlier else None
        rows = f"select {number} as look, * from (\n{experiment_sql('assignments')}\n)"
        self._db.run(f"copy ({rows}) to {literal(staging / LISTS)} (compression zstd)")
        outcome = "value" if self._db.value("from measure") else "events"
        look = Look(
            number=number,
            first=last.first if last else number,
            experiment=last.experiment if last else self._experiments + 1,
            started_at=last.started_at if last else self._now,
            publication=self._publication,
            published_at=self._now,
            sides=self._sides,
            measure=outcome if self._sides.design == "split" else "listed items",
            counting=self._counting,
            figures=self._figures() if self._kept else Figures(),
            lists_sha256=file_hash(staging / LISTS),
        )
        (staging / LOOK).write_text(look.model_dump_json(indent=2), "utf-8")
        return look

    def warnings(self, look: Look) -> Iterator[str]:
        figures = look.figures
        if figures.decision == "uneven sides":
            yield (
                f"the experiment has {figures.users_a:,} users on side A and {figures.users_b:,} "
                "on side B, which chance cannot explain, so it names no winner. Check that both "
                "recommenders give every user a list"
            )
        if lost := look.number - look.first - len(self._kept):
            yield (
                f"{lost} of the experiment's publications are missing or damaged in the folder "
                "served, so events may be left out or credited to older lists. Restore them"
            )
        if any(old.counting != look.counting and old.figures.active_users for old in self._earlier):
            yield (
                "which events count, or their value, has changed since the experiment's first "
                "figures. The interval does not allow for choosing a measure after looking"
            )
        latest = self._db.value("select max(time) from counted_events")
        if latest and latest > self._local(self._now) + _CLOCK_SLACK:
            yield (
                f"the latest event is at {latest:%Y-%m-%d %H:%M}, which is yet to come in "
                f"{self._zone}. If the times are local, name their zone as experiment.timezone"
            )

    def _goes_on_from(self, last: Look) -> bool:
        """After a publication that served anything else, the same sides are a new experiment."""
        return last.sides == self._sides and last.publication + 1 >= self._publication

    def _figures(self) -> Figures:
        times = {
            "look": [look.number for look in self._kept],
            "published_at": [self._local(look.published_at) for look in self._kept],
        }
        lists = read_parquet(*map(self._ledger.lists, self._kept))
        with self._db.viewing(pl.DataFrame(times)) as frame:
            self._db.run(f"create or replace temp table _looks as from {frame}")
        self._db.run(f"create or replace temp view served as from {lists} join _looks using (look)")
        return Figures.of(self._sides.design, user_outcomes(self._db, self._sides.design))

    def _local(self, moment: datetime) -> datetime:
        """Return a time in UTC as the interactions would have it."""
        return moment.replace(tzinfo=UTC).astimezone(self._zone).replace(tzinfo=None)
