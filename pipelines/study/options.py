"""The study file's smaller tables."""

from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator, Field

from pipelines.cluster import Cluster
from pipelines.embeddings import SentenceEncoder
from pipelines.watcher import Watcher
from recsys.content import Encoder
from recsys.settings import Count, Settings, require_known
from recsys.text import english_stop_words
from recsys.tuning import BUDGET


def _named_list(given: object) -> object:
    if isinstance(given, str):
        require_known(
            "list of stop words (or give your own words as a list),", given, ["english", "none"]
        )
    return given


class Text(Settings):
    stop_words: Annotated[Literal["english", "none"] | list[str], BeforeValidator(_named_list)] = (
        "english"
    )

    def words_to_drop(self) -> frozenset[str]:
        if self.stop_words == "english":
            return english_stop_words()
        return frozenset() if self.stop_words == "none" else frozenset(self.stop_words)

    def encoder(self, cache: Path, watcher: Watcher) -> Encoder:
        """Steps get this from here, so that only those that use it depend on its libraries."""
        return SentenceEncoder(cache, watcher)


class Tuning(Settings):
    budget: Annotated[int, Field(ge=1, le=1000)] = BUDGET


class Analysis(Settings):
    curve: bool = False
    ablation: bool = False
    show_user_ids: bool = False


def _cron(schedule: str) -> str:
    """Check the form only. Dagster, which is slow to import, checks the values."""
    if len(schedule.split()) != 5 and not schedule.startswith("@"):
        raise ValueError(f'"{schedule}" is not a cron schedule, such as "0 3 * * *"')
    return schedule


def _timezone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError(f'unknown time zone "{name}"; they are named like "Europe/Paris"')
    return name


TimeZone = Annotated[str, AfterValidator(_timezone)]


class Refresh(Settings):
    schedule: Annotated[str, AfterValidator(_cron)] | None = None
    timezone: TimeZone = "UTC"
    watch: bool = True
    quiet_seconds: Count = 15
    keep: Count = 3


class Compute(Settings):
    scheduler: str | None = None
    sql_memory_gb: Annotated[float, Field(ge=0.5, le=10**5)] = 2.0

    def cluster(self) -> Cluster:
        """Steps get this from here, as Dask's version decides none of their results."""
        return Cluster(str(self.scheduler))
