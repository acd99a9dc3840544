"""The user's own class, in a file."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import Any, Self

from pipelines.folds.tasks import Task
from pipelines.recommenders.base import Recommender
from pipelines.recommenders.built_in import text_reach
from pipelines.recommenders.job import Job, Reach
from pipelines.recommenders.script import Script
from pipelines.sources.base import LocalPath
from pipelines.warehouse.build import Build
from recsys.content import Content
from recsys.contract import Algorithm, Histories, Scorer, Space, Training
from recsys.custom import events_for, fitted
from recsys.errors import Problem
from recsys.samples import recommend_in_samples
from recsys.topk import Ranking


class PlugIn(Recommender):
    """The user's own class."""

    path: LocalPath
    name: str
    arguments: dict[str, Any]

    @classmethod
    def read(cls, algorithm: str, keys: dict[str, Any], context: Any) -> Self:
        path, _, name = algorithm.rpartition(":")
        arguments = {key: value for key, value in keys.items() if key != "family"}
        fields = {"path": path, "name": name, "arguments": arguments}
        return cls.model_validate(fields | {"family": keys.get("family", "other")}, context=context)

    @classmethod
    def options(cls, algorithm: str) -> list[str]:
        return ["tune"]

    def rankings(self, job: Job) -> list[Ranking]:
        with self._algorithm(job) as algorithm:
            travels = algorithm.script.stands_alone
            return job.run(algorithm, reads_content=self.reads_content, travels=travels)

    def inputs(self) -> list[Path]:
        return [self.path]

    @property
    def reads_content(self) -> bool:
        return self.family != "collaborative"

    def reach(self, job: Job) -> Reach | None:
        return text_reach(job.content) if job.content.items.columns else None

    def search(self) -> Space:
        raise ValueError("say what to try, such as tune = { size = [10, 100] }")

    def defaults(self) -> dict[str, Any]:
        with Script(self.path).session().active() as names:
            parameters = signature(_model_class(names, self.path, self.name)).parameters
        return {name: parameter.default for name, parameter in parameters.items()} | self.arguments

    def changed(self, settings: Mapping[str, Any]) -> Self:
        return self.model_copy(update={"arguments": self.arguments | dict(settings)})

    def in_samples(self, job: Job, task: Task, parts: int) -> Ranking:
        content = job.content_of(task) if self.reads_content else Content()
        with self._algorithm(job) as algorithm:
            fold = job.fold_of(task, algorithm)
            return recommend_in_samples(algorithm, fold, content, job.depth, parts)

    @contextmanager
    def _algorithm(self, job: Job) -> Iterator["_Scripted"]:
        """Whatever the model turns out to read counts as its code."""
        script = job.build.load(_script, self.path)
        yield _Scripted(script=script, name=self.name, arguments=self.arguments)
        job.build.note_read(script.files_read(self.arguments.values()))
        if not script.is_repeatable(self.arguments.values()):
            job.build.note_unrepeatable()


class _Scripted(Algorithm, arbitrary_types_allowed=True):
    family = "other"
    script: Script
    name: str
    arguments: dict[str, Any]

    @cached_property
    def event_columns(self) -> Collection[str]:
        with self.script.session().active() as names:
            return events_for(_model_class(names, self.script.path, self.name))

    def fit(self, train: Training, content: Content) -> Scorer:
        session = self.script.session()
        with session.active() as names:
            make = _model_class(names, self.script.path, self.name)
            score = fitted(make(**deepcopy(self.arguments)), train, content)

        def in_session(histories: Histories) -> Any:
            with session.active():
                return score(histories)

        return in_session


def _script(build: Build, path: Path) -> Script:
    return Script(path)


def _model_class(names: Mapping[str, Any], path: Path, name: str) -> Any:
    found = names.get(name)
    if not (hasattr(found, "fit") and hasattr(found, "score")):
        raise Problem(f"{path} has no class {name} with fit(train, content) and score(users)")
    return found
