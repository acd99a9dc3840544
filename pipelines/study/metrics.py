"""The accuracy metrics: one for each file under sql/metrics/per_list/."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pipelines import SQL
from recsys.errors import Problem

_FIRST = ("map", "ndcg", "precision", "recall", "hit_rate")  # the order of accuracy's columns
_FORM = re.compile(
    r"(?P<meaning>(?:-- [^@].*\n)+)-- @metric (?P<label>.+)\n"
    r"\s*select\s(?P<expression>(?s:.+))\sas (?P<name>[a-z][a-z0-9_]*)\s+from hits_within\s*"
)


@dataclass(frozen=True)
class Metric:
    label: str
    meaning: str
    expression: str
    """An aggregate over one list's hits."""


@cache
def metrics() -> dict[str, Metric]:
    files = {path.stem: path for path in sorted((SQL / "metrics" / "per_list").glob("*.sql"))}
    return {name: _read(files[name]) for name in dict.fromkeys([*_FIRST, *files])}


def _read(path: Path) -> Metric:
    parts = _FORM.fullmatch(path.read_text("utf-8"))
    if not parts or parts["name"] != path.stem:
        raise Problem(
            f"{path} is not a metric, which is a comment, a line `-- @metric LABEL`, and "
            f"`select AGGREGATE as {path.stem} from hits_within`"
        )
    meaning = " ".join(line.removeprefix("-- ") for line in parts["meaning"].splitlines())
    return Metric(parts["label"], meaning, parts["expression"].strip())
