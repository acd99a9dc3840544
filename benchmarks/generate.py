"""Writes generated data sets as ordinary files, each with a study of the paper's recommenders.

python benchmarks/generate.py FOLDER [NAME...] [--dated]
"""

import argparse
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
{dated}
[items]
path = "texts.csv"
attributes = ["text"]

[recommenders]
cf = {{ algorithm = "user-knn" }}
sup = {{ algorithm = "sup" }}
upa = {{ algorithm = "upa" }}
"""
DATED = """time = "time"
value = "value"

[protocol]
split = "time"
"""


def generate(home: Path, name: str, dated: bool = False) -> Path:
    """Return the set's study file, writing the set first if it is not there."""
    shape, folder = SHAPES[name], f"{name}-dated" if dated else name
    study = home / folder / f"generated-{folder.replace('.', '_')}.toml"
    if study.exists():
        return study
    shop = Shop(shape.items, seed=0, steepness=2.5)
    books, rng = shop.catalogue(), np.random.default_rng(0)
    pairs = (shop.orders if dated else shop.sales)(shape.users, shape.pairs)
    huge = [huge_user(number, books, pairs) for number in range(shape.huge_users)]
    more = [books["blurb"].gather(rng.permutation(shape.items)) for _ in range(shape.blurbs - 1)]
    text = pl.concat_str("title", "author", "genre", "blurb", *more, separator=" ")
    study.parent.mkdir(parents=True, exist_ok=True)
    pl.concat([pairs, *huge]).write_csv(study.with_name("pairs.csv"), datetime_format="%F %T")
    books.select("item_id", text=text).write_csv(study.with_name("texts.csv"))
    study.write_text(STUDY.format(dated=DATED if dated else ""))
    return study


def huge_user(number: int, books: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Give a user a third of the books, with any times and prices taken from others' rows."""
    bought = books.sample(fraction=1 / 3, seed=number)["item_id"]
    rows = pairs.sample(len(bought), seed=number)
    return rows.with_columns(user_id=pl.lit(f"h{number}"), item_id=bought)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write generated data sets and their studies.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(SHAPES)}; by default all")
    parser.add_argument("--dated", action="store_true", help="add times, prices and re-purchases")
    options = parser.parse_intermixed_args()
    for wanted in options.names or SHAPES:
        print(generate(options.folder, wanted, options.dated))
