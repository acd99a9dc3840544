"""Data frames are saved as Parquet, and so are read by the same rules as files."""

import sys
from pathlib import Path
from typing import Any

import polars as pl

from pipelines.sources.tables.side import MISTAKES
from pipelines.warehouse.database import Database
from recsys.errors import Problem


def is_frame(value: object) -> bool:
    pandas = sys.modules.get("pandas")  # whoever has such a frame has imported it
    is_pandas = pandas is not None and isinstance(value, pandas.DataFrame)
    return is_pandas or isinstance(value, pl.DataFrame | pl.LazyFrame)


def save_frame(frame: Any, path: Path) -> None:
    """The same rows give the same bytes, so that an unchanged frame finds its cached steps."""
    try:
        _as_polars(frame).rechunk().write_parquet(path)
    except (pl.exceptions.PolarsError, *MISTAKES) as error:
        raise Problem(f"{path} cannot be read as a table: {error}") from error


def _as_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    if indexed := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(indexed)
    with Database() as db:  # polars would need the large pyarrow package
        return db.from_pandas(frame)
