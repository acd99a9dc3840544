"""Writes generated data sets as ordinary files, each with a study of the paper's recommenders.

python benchmarks/generate.py FOLDER [NAME...]
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from pipelines.sources.bookshop.shop import Shop


class Shape(NamedTuple):
    users: int
    items: int
    pairs: int
    huge_users: int = 0
    """Further users who have a third of the catalogue each."""
    blurbs: int = 1
    """How many blurbs an item's text runs to."""


SHAPES = {
    "2.5m": Shape(16_000, 19_000, 2_500_000),
    "25m": Shape(160_000, 60_000, 25_000_000),
    "many-items": Shape(2_000, 200_000, 400_000),
    "huge-users": Shape(10_000, 30_000, 500_000, huge_users=20),
    "long-texts": Shape(5_000, 5_000, 250_000, blurbs=100),
}
STUDY = """# Generated data.
[interactions]
path = "pairs.csv"

[items]
path = "texts.csv"
attributes = ["text"]

[recommenders]
cf = { algorithm = "user-knn" }
sup = { algorithm = "sup" }
upa = { algorithm = "upa" }
"""


def generate(home: Path, name: str) -> Path:
    """Return the set's study file, writing the set first if it is not there."""
    study, shape = home / name / f"generated-{name.replace('.', '_')}.toml", SHAPES[name]
    if study.exists():
        return study
    shop = Shop(shape.items, seed=0, steepness=2.5)
    books, rng = shop.catalogue(), np.random.default_rng(0)
    huge = (
        books.sample(fraction=1 / 3, seed=n).select(pl.lit(f"h{n}").alias("user_id"), "item_id")
        for n in range(shape.huge_users)
    )
    more = [books["blurb"].gather(rng.permutation(shape.items)) for _ in range(shape.blurbs - 1)]
    text = pl.concat_str("title", "author", "genre", "blurb", *more, separator=" ")
    study.parent.mkdir(parents=True, exist_ok=True)
    pl.concat([shop.sales(shape.users, shape.pairs), *huge]).write_csv(study.with_name("pairs.csv"))
    books.select("item_id", text=text).write_csv(study.with_name("texts.csv"))
    study.write_text(STUDY)
    return study


if __name__ == "__main__":
    for wanted in sys.argv[2:] or SHAPES:
        print(generate(Path(sys.argv[1]), wanted))
