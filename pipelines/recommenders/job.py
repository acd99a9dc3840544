"""What a recommender is asked for, and the means of running an algorithm for it."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from pipelines.steps.purposes import Stage
from pipelines.steps.tasks import Task, read_events, read_tasks
from pipelines.study.options import Compute, Text
from pipelines.warehouse.build import Build
from recsys.content import Content
from recsys.contract import Algorithm, Fold
from recsys.harness import recommend_all
from recsys.matrices import Mask
from recsys.topk import Ranking


@dataclass(frozen=True)
class Reach:
    """What a recommender has to go on in the content."""

    described: Mask
    """The catalogue's items that it knows something telling about."""
    terms: int | None = None


@dataclass(frozen=True)
class Job:
    build: Build
    stage: Stage
    depth: int
    """How long the lists are to be."""
    text: Text
    compute: Compute
    lists_table: Callable[[str, Stage], str]
    """Names the table of another recommender's lists."""
    only: list[Task] | None = None
    """Tasks to do in place of the stage's own."""

    @property
    def tasks(self) -> list[Task]:
        return self.build.load(read_tasks, self.stage) if self.only is None else self.only

    @property
    def content(self) -> Content:
        """The whole catalogue's."""
        return self.build.load(_read_content, self.text)

    def content_of(self, task: Task) -> Content:
        """Return the content of the items that a fold knows of: no others may weigh its terms."""
        whole, codes = self.content, task.codes
        return whole.once(codes.items_key, lambda: whole.only(codes.items))

    def fold_of(self, task: Task, algorithm: Algorithm) -> Fold:
        if not algorithm.event_columns:
            return task.fold
        return replace(task.fold, events=read_events(self.build, task, algorithm.event_columns))

    def run(self, algorithm: Algorithm, *, reads_content: bool, travels: bool) -> list[Ranking]:
        """Return an algorithm's lists: from the study's cluster, if it has one and that can be."""
        nothing = Content()

        def content(task: Task) -> Content:
            return self.content_of(task) if reads_content else nothing

        if self.compute.scheduler and travels:
            work = [(self.fold_of(task, algorithm), content(task)) for task in self.tasks]
            return self.build.load(_connect, self.compute).recommend(algorithm, work, self.depth)
        rankings: list[Ranking] = []
        for tasks in _alike(self.tasks, one_fold=bool(algorithm.event_columns)):
            folds = [self.fold_of(task, algorithm) for task in tasks]
            rankings += recommend_all(algorithm, folds, content(tasks[0]), self.depth)
        return rankings


def _alike(tasks: Sequence[Task], *, one_fold: bool) -> list[list[Task]]:
    """Group the tasks that may share work. Events are large, so they are held a fold at a time."""
    groups = groupby(tasks, lambda task: task.number if one_fold else task.codes.key)
    return [list(group) for _, group in groups]


def _read_content(build: Build, text: Text) -> Content:
    if len(build.db.columns("items")) == 1:
        return Content()
    items = "select items.* exclude (item_id) from items join catalogue using (item_id)"
    encoder = text.encoder(build.home / ".embeddings", build.watcher)
    frame = build.db.frame(f"{items} order by catalogue.item_code")
    return Content(frame, text.words_to_drop(), encoder)


def _connect(build: Build, compute: Compute) -> Any:
    return build.db.until_closed.enter_context(closing(compute.cluster()))
