"""Another system's lists, which are refused unless they fit the split."""

from pathlib import Path
from typing import Any, Self

from pipelines.folds.purposes import Stage, code_of, relation
from pipelines.folds.rankings import read_ranking
from pipelines.recommenders.base import Recommender
from pipelines.recommenders.job import Job
from pipelines.sources.base import LocalPath
from pipelines.sources.files import File
from pipelines.sources.tables import open_table
from pipelines.warehouse.build import Build
from recsys.errors import Problem
from recsys.matrices import Floats
from recsys.topk import Ranking

_PAIR = "using (fold, user_code, item_code)"
# What may be wrong with a row, and what follows FROM to find the rows of which it is so.
_MISFITS = {
    "have a rank that is not a whole number": "where rank is null or rank % 1 != 0",
    "name a user whom that fold does not test": "anti join {test_users} using (fold, user_code)",
    "name an item that is not a candidate": "anti join {candidates} using (fold, item_code)",
    "list an item that the user has in training": (
        f"semi join (from {{excluded}} semi join {{training}} {_PAIR}) {_PAIR}"
    ),
    "repeat a rank or an item within a list": (
        "qualify count(*) over (partition by fold, user_code, rank) > 1 "
        "or count(*) over (partition by fold, user_code, item_code) > 1"
    ),
}
_ADVICE = "make the lists from `recsys export STUDY splits`, with this study's data and protocol"
_MOST_LEFT_OUT, _LEAST_FILLED = 0.05, 0.6


class Imported(Recommender):
    """Lists that another system made from the exported split."""

    can_refit = False
    path: LocalPath
    partial: bool = False
    """Whether it is meant to leave many test users without a list, or with a short one."""

    @classmethod
    def read(cls, algorithm: str, keys: dict[str, Any], context: Any) -> Self:
        return cls.model_validate(keys, context=context)

    def deps(self) -> list[str]:
        return ["main.primary_metric"]

    @property
    def gist(self) -> str:
        return "Its lists were made by another system, and imported."

    def inputs(self) -> list[Path]:
        return [self.path]

    def rankings(self, job: Job) -> list[Ranking]:
        if job.stage == "live":
            raise Problem("imported lists cannot be refitted; use the system that made them")
        if not File(path=self.path).is_repeatable:
            job.build.note_unrepeatable()
        names = ("test_users", "candidates", "training", "excluded")
        relations = {name: relation(job.build, job.stage, name) for name in names}
        self._read(job.build, job.stage)
        self._require_fit(job.build, relations)
        self._require_users(job.build, job.stage, relations["test_users"])
        self._require_length(job.build, relations["candidates"])
        # Items that the user rated low are dropped, as they are from every recommender's lists.
        lists = f"""(
            select {code_of(job.stage)} as purpose, fold, user_code, item_code,
                (1 / place)::float as score, place as rank
            from (
                select *, row_number() over (partition by fold, user_code order by rank) as place
                from _imported anti join {relations["excluded"]} {_PAIR}
            )
        )"""
        return [read_ranking(job.build, lists, task, job.depth) for task in job.tasks]

    def pair_scores(self, job: Job) -> list[list[Floats]]:
        return []

    def _require_fit(self, build: Build, relations: dict[str, str]) -> None:
        for fault, clause in _MISFITS.items():
            rows = f"(from _imported {clause.format_map(relations)})"
            query = f"select count(*), min([label, user_id, item_id]) from {rows}"
            count, first = build.db.rows(query)[0]
            if count:
                raise Problem(
                    f"{count:,} rows of {self.path} {fault}, such as fold {first[0]}, "
                    f'user "{first[1]}", item "{first[2]}"; {_ADVICE}'
                )

    def _require_users(self, build: Build, stage: Stage, test_users: str) -> None:
        """A user with no list scores 0, so lists made for older data would lose unfairly."""
        db = build.db
        if absent := db.values(f"select fold from {test_users} except select fold from _imported"):
            label = min(absent) if stage == "test" else '"validation", which a hybrid learns from'
            raise Problem(f"{self.path} has no lists for fold {label}; {_ADVICE}")
        due = db.value(f"select count(*) from {test_users}")
        left_out = db.value(
            f"select count(*) from {test_users} anti join _imported using (fold, user_code)"
        )
        if left_out > _MOST_LEFT_OUT * due and not self.partial:
            raise Problem(
                f"{self.path} has no list for {left_out:,} of the {due:,} {stage} users, who "
                f"would score 0; {_ADVICE}. If that system has nothing for them, set partial = true"
            )

    def _require_length(self, build: Build, candidates: str) -> None:
        length, due = build.db.rows(
            f"""
            select avg(least(length, k)), avg(least(offered, k))
            from (select fold, count(*) as length from _imported group by fold, user_code)
            join (select fold, count(*) as offered from {candidates} group by fold) using (fold),
            primary_metric
            """
        )[0]
        if length and length < _LEAST_FILLED * due and not self.partial:
            raise Problem(
                f"the lists in {self.path} have {length:.1f} items on average, and are scored on "
                f"{due:.0f}. Make them longer; if that system has no more, set partial = true"
            )

    def _read(self, build: Build, stage: Stage) -> None:
        """Make the table _imported from the rows of this stage's folds."""
        wanted = ["fold", "user_id", "item_id", "rank"]
        with open_table(build.db, self.path, "utf-8-sig", wanted) as table:
            fold, user, item, rank = map(table.id, wanted)
            build.db.run(
                f"""
                create or replace temp table _imported as
                select *, if(label = 'validation', 0, try_cast(label as integer)) as fold
                from (
                    select {fold} as label, try_cast({rank} as double) as rank,
                        {_unguarded(user, "select user_id from users")} as user_id,
                        {_unguarded(item, "select item_id from catalogue")} as item_id
                    from {table.rows}
                    where {table.is_data}
                )
                left join users using (user_id) left join catalogue using (item_id)
                where (label is not distinct from 'validation') = {stage == "validation"}
                """
            )


def _unguarded(id_sql: str, known: str) -> str:
    """`recsys export` guards ids such as @ann against spreadsheets; they may come back so."""
    return f"if({id_sql} in ({known}), {id_sql}, ltrim({id_sql}, ''''))"
