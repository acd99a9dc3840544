"""What a recommender is asked for, and the means of running an algorithm for it."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TYPE_CHECKING, Any, Protocol

from pipelines.folds.events import read_events, read_steps
from pipelines.folds.purposes import Purpose, Stage
from pipelines.folds.tasks import Task, read_fold, read_tasks
from pipelines.recommenders.fits import Fits
from pipelines.study.options import Compute, Text
from pipelines.warehouse.build import Build
from recsys.content import Content
from recsys.contract import Algorithm, Fold, Scorer
from recsys.harness import rank_all
from recsys.matrices import Mask
from recsys.topk import Ranking

if TYPE_CHECKING:
    from pipelines.recommenders.base import Recommender


@dataclass(frozen=True)
class Reach:
    """What a recommender has to go on in the content."""

    described: Mask
    """The catalogue's items that it knows something telling about."""
    terms: int | None = None


class Colleagues(Protocol):
    """The study's other recommenders, by name."""

    def lists_table(self, name: str, stage: Stage) -> str: ...

    def tuned(self, build: Build, name: str) -> "Recommender": ...


@dataclass(frozen=True)
class Job:
    build: Build
    name: str
    """The recommender that is asked."""
    stage: Stage
    depth: int
    """How long the lists are to be."""
    text: Text
    compute: Compute
    colleagues: Colleagues
    other_depths: Mapping[Purpose, int] = field(default_factory=dict)
    """The same for any purposes whose lists are of another length."""
    only: list[Task] | None = None
    """Tasks to do in place of the stage's own, in order of fold."""

    @property
    def tasks(self) -> list[Task]:
        return self.build.load(read_tasks, self.stage) if self.only is None else self.only

    def depth_of(self, task: Task) -> int:
        return self.other_depths.get(task.purpose, self.depth)

    @property
    def fits(self) -> Fits:
        return self.build.load(_fits, self.name, self.stage)

    @property
    def content(self) -> Content:
        """The whole catalogue's."""
        return self.build.load(_read_content, self.text)

    def content_of(self, task: Task) -> Content:
        """Return the content of the items that a fold knows of: no others may weigh its terms."""
        whole, codes = self.content, task.codes
        return whole.once(codes.items_key, lambda: whole.only(codes.items))

    def fold_of(self, task: Task, algorithm: Algorithm) -> Fold:
        """Return a task's fold, with the events and the order if the algorithm reads them."""
        columns = algorithm.event_columns
        events = read_events(self.build, task, columns) if columns else None
        fold = self.ordered(task, algorithm.reads_order)
        return fold if events is None else replace(fold, events=events)

    def ordered(self, task: Task, wanted: bool = True) -> Fold:
        steps = self.build.load(read_steps, task.stage, task.number) if wanted else None
        return task.fold if steps is None else replace(task.fold, steps=steps)

    def run(self, algorithm: Algorithm, *, reads_content: bool, travels: bool) -> list[Ranking]:
        """Return an algorithm's lists: from the study's cluster, if it has one and that can be."""
        nothing = Content()

        def content(task: Task) -> Content:
            return self.content_of(task) if reads_content else nothing

        if self.compute.scheduler and travels:
            work = [
                (self.fold_of(task, algorithm), content(task), self.depth_of(task))
                for task in self.tasks
            ]
            return self.build.load(_connect, self.compute).recommend(algorithm, work)
        rankings: list[Ranking] = []
        for wholes in self._fold_groups(one_fold=bool(algorithm.event_columns)):
            numbers = [whole.number for whole in wholes]
            fitting = self._fitting(algorithm, wholes, content(wholes[0]))
            fits = self.fits.each(algorithm.fit_key(), numbers, fitting)
            asked = (self._asked(algorithm, number) for number in numbers)
            rankings += rank_all(algorithm, fits, asked)
        return rankings

    def _asked(self, algorithm: Algorithm, number: int) -> list[tuple[Fold, int]]:
        """Return the tasks of one fold, as the harness takes them."""
        return [
            (self.ordered(task, algorithm.reads_order), self.depth_of(task))
            for task in self.tasks
            if task.number == number
        ]

    def _fitting(
        self, algorithm: Algorithm, wholes: list[Task], items: Content
    ) -> Iterator[Scorer]:
        yield from algorithm.fit_all([self.fold_of(whole, algorithm) for whole in wholes], items)

    def _fold_groups(self, *, one_fold: bool) -> list[list[Task]]:
        """Group the folds that may share work. Events are large, so are held a fold at a time."""
        numbers = dict.fromkeys(task.number for task in self.tasks)
        wholes = (self.build.load(read_fold, self.stage, number) for number in numbers)
        groups = groupby(wholes, lambda whole: whole.number if one_fold else whole.codes.key)
        return [list(group) for _, group in groups]


def _fits(build: Build, name: str, stage: Stage) -> Fits:
    return Fits()


def _read_content(build: Build, text: Text) -> Content:
    if len(build.db.columns("items")) == 1:
        return Content()
    # Codes follow the seed and ids do not, so in order of id the text is tokenised once for all.
    items = build.db.frame("select * exclude (item_id) from items order by item_id")
    by_id = build.kept.get("content")
    if by_id is None or not by_id.items.equals(items):
        encoder = text.encoder(build.home / ".embeddings", build.watcher)
        by_id = build.kept["content"] = Content(items, text.words_to_drop(), encoder)
    (rows,) = build.db.arrays(
        "select row_number() over (order by item_id) - 1 from catalogue order by item_code"
    )
    return by_id.reordered(rows)


def _connect(build: Build, compute: Compute) -> Any:
    return build.db.until_closed.enter_context(closing(compute.cluster()))
