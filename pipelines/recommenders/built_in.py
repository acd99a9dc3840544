"""One of the algorithms in `recsys`."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import SerializeAsAny

from pipelines.folds.events import has_order
from pipelines.folds.tasks import Task
from pipelines.recommenders.base import Recommender
from pipelines.recommenders.job import Job, Reach
from recsys.algorithms import ALGORITHMS
from recsys.content import Content
from recsys.contract import Algorithm, ContentAlgorithm, Space, TermAlgorithm
from recsys.matrices import Floats
from recsys.samples import recommend_in_samples
from recsys.settings import require_known
from recsys.topk import Ranking


class BuiltIn(Recommender):
    algorithm: SerializeAsAny[Algorithm]

    @classmethod
    def read(cls, algorithm: str, keys: dict[str, Any], context: Any) -> Self:
        kind = ALGORITHMS[algorithm]
        for key in keys:
            require_known("key", key, ["algorithm", *cls.options(algorithm), *kind.model_fields])
        if "model" in keys:  # a folder, or else a name on the hub
            folder = (context or {}).get("folder", Path()) / Path(str(keys["model"])).expanduser()
            if folder.is_dir():
                keys = keys | {"model": str(folder.resolve())}
        return cls(family=kind.family, algorithm=kind.model_validate(keys))

    @classmethod
    def options(cls, algorithm: str) -> list[str]:
        is_content = issubclass(ALGORITHMS[algorithm], ContentAlgorithm)
        return ["tune", "ablate"] if is_content else ["tune"]

    def rankings(self, job: Job) -> list[Ranking]:
        travels = not self._has_sentence_model  # whose cache is on this machine
        return job.run(self.algorithm, reads_content=self.reads_content, travels=travels)

    def pair_scores(self, job: Job) -> list[list[Floats]]:
        views = self.algorithm.views if has_order(job.build) else ()
        return [
            [ranking.scores for ranking in self.changed(settings).rankings(job)]
            for settings in ({}, *views)
        ]

    def settings(self) -> dict[str, Any]:
        return self.algorithm.model_dump(mode="json")

    def summary(self) -> str:
        return self.algorithm.__doc__ or ""

    @property
    def gist(self) -> str:
        return self.algorithm.gist or self.summary()

    @property
    def effort(self) -> int:
        return self.algorithm.effort

    def inputs(self) -> list[Path]:
        folder = Path(self.settings().get("model", ""))
        files = folder.rglob("*") if folder.is_absolute() else ()
        return sorted(file for file in files if ".onnx" in file.name or file.suffix == ".json")

    def modules(self) -> tuple[str, ...]:
        encoder = ["pipelines.embeddings"] if self._has_sentence_model else []
        return *super().modules(), type(self.algorithm).__module__, *encoder

    @property
    def _has_sentence_model(self) -> bool:
        return "model" in type(self.algorithm).model_fields

    @property
    def needs_time(self) -> bool:
        return self.algorithm.needs_time

    @property
    def needs_order(self) -> bool:
        return self.algorithm.needs_order or self.settings().get("recency", 0) > 0

    @property
    def only_repeats(self) -> bool:
        return self.algorithm.only_repeats

    @property
    def scores_items(self) -> bool:
        return self.algorithm.scores_strangers

    @property
    def is_thread_safe(self) -> bool:
        return not self._has_sentence_model  # which is downloaded, and shows its progress

    @property
    def reads_content(self) -> bool:
        return isinstance(self.algorithm, ContentAlgorithm)

    @property
    def attributes(self) -> tuple[str, ...] | None:
        return getattr(self.algorithm, "attributes", None)

    def among(self, attributes: tuple[str, ...]) -> Self:
        if not self.reads_content:
            return self
        if not attributes:
            raise ValueError("it needs content; add [items]")
        chosen = self.attributes or attributes
        for attribute in chosen:
            require_known("attribute", attribute, attributes)
        for key in ("whole_values", "weights"):
            for attribute in self.settings().get(key) or ():
                require_known(f"attribute in {key},", attribute, chosen)
        return self.changed({"attributes": chosen})

    def reach(self, job: Job) -> Reach | None:
        if not isinstance(self.algorithm, TermAlgorithm):
            return text_reach(job.content, self.attributes)
        vectors = self.algorithm.vectors(job.content)
        spread = np.bincount(vectors.indices, minlength=vectors.shape[1])
        # A term that most items have, such as a shop's name, tells nothing about any.
        telling = spread <= vectors.shape[0] / 2
        return Reach(vectors @ telling > 0, vectors.shape[1])

    def search(self) -> Space:
        return self.algorithm.search

    def idle_settings(self, *, is_cold: bool) -> Collection[str]:
        return self.algorithm.idle_settings(is_cold=is_cold)

    def for_trials(self) -> Self:
        return self.model_copy(update={"algorithm": self.algorithm.for_trials()})

    def changed(self, settings: Mapping[str, Any]) -> Self:
        algorithm = self.algorithm.model_validate(dict(self.algorithm) | dict(settings))
        return self.model_copy(update={"algorithm": algorithm})

    def in_samples(self, job: Job, task: Task, parts: int) -> Ranking | None:
        if self.family == "content":  # these read no other user's history
            return None
        fold = job.fold_of(task, self.algorithm)
        return recommend_in_samples(self.algorithm, fold, Content(), job.depth, parts)


def text_reach(content: Content, attributes: tuple[str, ...] | None = None) -> Reach:
    return Reach(np.array([bool(text.strip()) for text in content.texts(attributes)]))
