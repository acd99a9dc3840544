"""The accuracy metrics: the files under sql/metrics/per_list/, and those that a study names."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, TypeAdapter, ValidationInfo, WrapValidator

from pipelines import SQL
from pipelines.sources.base import LocalPath
from recsys.errors import Problem

_FIRST = ("map", "ndcg", "precision", "recall", "hit_rate")  # the order of accuracy's columns
_BUILT_IN = re.compile(
    r"(?:-- .*\n)+\s*select\s(?P<expression>(?s:.+))\sas (?P<name>\w+)\s+from hits_within\s*"
)
_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_LABEL = re.compile(r"\w[\w +-]{0,29}")
_MAX_BYTES = 2**16
# The columns that stand beside the metrics, in some relation of a study or of a comparison.
_TAKEN = (
    *("recommender", "k", "fold", "user_code", "user_id", "value", "ap", "ucov", "ccov"),
    *("users", "items", "activities", "test_users", "spend_share", "setup", "publication"),
    *("published_at", "study", "seed", "hidden", "rank", "family", "position"),
)


class Metric(BaseModel, frozen=True):
    name: str
    label: str
    meaning: str = Field(exclude=True)
    path: Path
    sql: str
    """A SELECT of one aggregate over a list's rows."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """The opening comment says what it means, and its line `-- @metric LABEL` names it."""
        sql = path.read_text("utf-8-sig")
        name = path.stem.lower().replace("-", "_")
        comment = re.match(r"(\s*--.*)*", sql)
        lines = [line.strip("- \t") for line in (comment[0] if comment else "").splitlines()]
        labels = [line.removeprefix("@metric ") for line in lines if line.startswith("@metric ")]
        meaning = " ".join(line for line in lines if line and not line.startswith("@"))
        label = labels[0].strip() if labels else name
        meaning = meaning or f"The study's own metric, from {path.name}."
        return cls(name=name, label=label, meaning=meaning, path=path, sql=sql)


@cache
def built_in_metrics() -> dict[str, Metric]:
    files = {path.stem: path for path in sorted((SQL / "metrics" / "per_list").glob("*.sql"))}
    return {name: Metric.read(files[name]) for name in dict.fromkeys([*_FIRST, *files])}


def aggregate_of(metric: Metric) -> str:
    """Return a built-in metric's expression. They have one form, so that they share one pass."""
    parts = _BUILT_IN.fullmatch(metric.sql)
    if not parts or parts["name"] != metric.name:
        raise Problem(
            f"{metric.path} is not a metric, which is a comment, a line `-- @metric LABEL`, and "
            f"`select AGGREGATE as {metric.name} from hits_within`"
        )
    return parts["expression"].strip()


def _read_own(given: object, _: object, info: ValidationInfo) -> Metric:
    if not (isinstance(given, str) and given.lower().endswith(".sql")):
        raise ValueError(f'it lists SQL files, such as ["novelty.sql"], and {given!r} is not one')
    path = TypeAdapter(LocalPath).validate_python(given, context=info.context)
    if not path.is_file():
        raise ValueError(f"{path} does not exist. Paths in a study file are relative to that file")
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"{path} is over 64 kB, which is the limit for a metric")
    try:
        metric = Metric.read(path)
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    if not _NAME.fullmatch(metric.name):
        raise ValueError(
            f"{path.name} cannot name a metric; use a letter, then up to 39 letters, digits and _"
        )
    if metric.name in (*built_in_metrics(), *_TAKEN):
        raise ValueError(f'"{metric.name}" is a column of the results already; rename {path.name}')
    if metric.label != metric.name and not _LABEL.fullmatch(metric.label):
        raise ValueError(
            f'{path.name} has the label "{metric.label}"; use up to 30 letters, digits, spaces, '
            "+ and -"
        )
    return metric


OwnMetric = Annotated[Metric, WrapValidator(_read_own)]
