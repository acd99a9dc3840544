"""A whole study, validated."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationError, model_validator

from pipelines.sources.base import InteractionSource
from pipelines.sources.files import InteractionsFile, ItemsInInteractions
from pipelines.sources.listable import ListableItems
from pipelines.sources.users import UsersFile
from pipelines.study.data import Data
from pipelines.study.entry import Entry
from pipelines.study.lineup import (
    Member,
    ablation_variants,
    default_lineup,
    expand,
    missing_baselines,
)
from pipelines.study.locate import StudyFile
from pipelines.study.options import Analysis, Compute, Refresh, Text, Tuning
from pipelines.study.protocol import Given, Protocol, read_protocol
from pipelines.study.serving import Experiment, Live, servable
from recsys.errors import Problem


class Study(Data):
    name: str
    users: UsersFile | None = None
    protocol: Annotated[SerializeAsAny[Protocol], BeforeValidator(read_protocol)] = Given()
    text: Text = Text()
    tuning: Tuning = Tuning()
    analysis: Analysis = Analysis()
    live: Live | None = None
    experiment: Experiment | None = None
    refresh: Refresh = Refresh()
    compute: Compute = Compute()
    recommenders: Annotated[dict[str, Entry], Field(max_length=200)] = Field(default_factory=dict)

    @classmethod
    def read(cls, file: StudyFile) -> Self:
        try:
            document = file.document | {"name": file.name}
            return cls.model_validate(document, context={"folder": file.path.parent})
        except ValidationError as error:
            raise Problem(f"{file.path}: {_explain(error.errors()[0])}") from error

    @cached_property
    def members(self) -> list[Member]:
        """The recommenders that the study asks for."""
        entries = self.recommenders
        if not entries:
            lines = default_lineup(
                type(self.protocol),
                has_content=bool(self.attributes),
                has_time=self.interactions.has_time,
                has_order=self.interactions.has_order,
            )
            entries = {name: Entry.model_validate(line) for name, line in lines.items()}
        return expand(entries, self.attributes)

    @cached_property
    def lineup(self) -> list[Member]:
        """Those, and what only the analyses use: the yardsticks, and the ablation's variants."""
        yardsticks = [
            member for member in self._yardsticks if member.answers(self.protocol.tests_repeats)
        ]
        variants = ablation_variants(self.members if self.analysis.ablation else [])
        return [*self.members, *yardsticks, *variants]

    @cached_property
    def repeat_yardsticks(self) -> list[Member]:
        """The yardsticks that only the question with repeats needs, where that is the other one."""
        return [
            member for member in self._yardsticks if not member.answers(self.protocol.tests_repeats)
        ]

    @cached_property
    def fallback(self) -> Member:
        """What fills short lists and serves newcomers: trending, or with no dates bestsellers."""
        algorithm = "trending" if self.interactions.has_time else "popular"
        untuned = Member.added(algorithm, algorithm=algorithm)
        listed = (member for member in self.lineup if member.entry.algorithm == algorithm)
        return next(listed, untuned)

    @property
    def has_items_file(self) -> bool:
        """Whether the items are known apart from the interactions, and so ahead of them."""
        return not isinstance(self.item_source, ItemsInInteractions | ListableItems)

    def is_brief(self, member: Member) -> bool:
        """Return whether only the ablation reads its lists, and so only at the primary cutoff."""
        return member.variant_of is not None and not member.entry.ablate

    def can_refit(self, member: Member) -> bool:
        names = {member.name, *member.recommender.members}
        return all(other.recommender.can_refit for other in self.lineup if other.name in names)

    @property
    def goes_live(self) -> bool:
        return bool(self.live or self.experiment)

    @property
    def live_k(self) -> int:
        return (self.live or Live()).k

    def served(self) -> list[Member]:
        """Return an experiment's sides, or the one named in [live]; none if the verdict chooses."""
        if self.experiment:
            names = {"experiment.a": self.experiment.a, "experiment.b": self.experiment.b}
            return [self.servable(name, key) for key, name in names.items()]
        name = self.live and self.live.recommender
        return [self.servable(name, "live.recommender")] if name else []

    def servable(self, name: str, key: str) -> Member:
        """Return the recommender that a key names, or raise a ValueError if it cannot go live."""
        in_full = [member for member in self.lineup if not self.is_brief(member)]
        return servable(name, key, in_full, self.protocol)

    @property
    def counted_interactions(self) -> InteractionSource:
        """The interactions, with the filter that picks the events of an experiment."""
        if not (self.experiment and self.experiment.where):
            return self.interactions
        return self.interactions.model_copy(update={"counted": self.experiment.where})

    @cached_property
    def split_sources(self) -> dict[str, InteractionSource | None]:
        """The user's own split, by role, in files laid out like the interactions."""
        files = self.protocol.files
        if not files:
            return {}
        if not isinstance(self.interactions, InteractionsFile):
            raise ValueError(
                f'split = "{self.protocol.split}" needs the interactions to be a file too'
            )
        roles = {self.interactions.path: "training"}
        for role, path in files.items():
            if path and roles.setdefault(path, role) != role:
                raise ValueError(f"protocol.{role} names the {roles[path]} file itself")
        return {
            role: self.counted_interactions.model_copy(update={"path": path}) if path else None
            for role, path in files.items()
        }

    def inputs(self) -> list[Path]:
        split = [
            path for source in self.split_sources.values() if source for path in source.inputs()
        ]
        models = [path for member in self.members for path in member.recommender.inputs()]
        users = self.users.inputs() if self.users else []
        metrics = [metric.path for metric in self.protocol.metrics]
        return list(dict.fromkeys([*super().inputs(), *split, *models, *users, *metrics]))

    @cached_property
    def _yardsticks(self) -> list[Member]:
        baselines = self.protocol.baselines(has_time=self.interactions.has_time)
        return missing_baselines(self.members, baselines)

    @model_validator(mode="after")
    def _tables_fit_together(self) -> Self:
        _ = self.members, self.split_sources  # each refuses what does not fit the other tables
        return self

    @model_validator(mode="after")
    def _has_the_times_that_it_needs(self) -> Self:
        if self.interactions.has_time:
            return self
        split = f'split = "{self.protocol.split}"'
        advice = "needs times; name their column as interactions.time"
        if self.protocol.follows_calendar:
            raise ValueError(f"{split} {advice}")
        or_order = f"{advice}, or one that orders rows as interactions.order"
        if self.protocol.follows_order and not self.interactions.has_order:
            raise ValueError(f"{split} {or_order}")
        for member in self.members:
            if member.recommender.needs_time:
                raise ValueError(f"recommenders.{member.name}: {member.entry.algorithm} {advice}")
            if member.recommender.needs_order and not self.interactions.has_order:
                raise ValueError(f"recommenders.{member.name}: following the order {or_order}")
        return self

    @model_validator(mode="after")
    def _can_go_live(self) -> Self:
        if self.goes_live and not (self.served() or self.protocol.has_sales):
            raise ValueError(
                f"[live]: under {self.protocol.split}, the verdict is about new items alone; go "
                "live from a study with another split"
            )
        if self.live and self.live.recommender:
            self.servable(self.live.recommender, "live.recommender")
        similar = self.live and self.live.similar
        if similar and not self.servable(similar, "live.similar").recommender.scores_items:
            raise ValueError(
                f"live.similar: {similar} scores whole users, and cannot go by one item alone. "
                "Name one that can, such as item-knn, ease or sup"
            )
        if self.experiment and not self.interactions.has_time:
            raise ValueError(
                "[experiment] needs times, to tell which events came after a list was published; "
                "name their column as interactions.time"
            )
        is_file = isinstance(self.interactions, InteractionsFile)
        if self.experiment and self.experiment.where and not is_file:
            raise ValueError("experiment.where needs the interactions to be a file or a query")
        return self


def _explain(error: Mapping[str, Any]) -> str:
    place = ".".join(part for part in error["loc"] if isinstance(part, str))
    if error["type"] == "missing":
        return f"{place} is missing"
    if error["type"] == "value_error":
        return f"{place}: {error['ctx']['error']}" if place else str(error["ctx"]["error"])
    wanted = error["msg"].replace("Input should", "it should").replace("Tuple", "it")
    return f"{place} is {error['input']!r}, but {wanted.replace('tuple', 'list')}"
