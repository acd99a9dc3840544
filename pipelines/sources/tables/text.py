"""Bytes to text, once, for every text format."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pipelines.warehouse.database import DatabaseError, complaint
from recsys.errors import Problem


@contextmanager
def utf8_copy(path: Path, encoding: str) -> Iterator[Path]:
    """Yield a copy in UTF-8 with plain line ends. DuckDB's errors about it name the original."""
    with TemporaryDirectory(prefix="recsys-") as folder:
        copy = Path(folder, "input")
        try:
            with (
                path.open(encoding=encoding) as source,
                copy.open("w", encoding="utf-8", newline="\n") as target,
            ):
                shutil.copyfileobj(source, target, 2**20)
        except UnicodeError as error:
            raise Problem(
                f"{path} is not {encoding.removesuffix('-sig')} text. "
                'Say how it was saved, such as encoding = "cp1252" or encoding = "utf-16"'
            ) from error
        try:
            yield copy
        except DatabaseError as error:
            if cause := complaint(error):
                cause = cause.replace(f' in file "{copy}",', "")
                raise Problem(f"{path}: {cause}") from error
            raise
