"""Bytes to text, once, for every text format."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path

from pipelines.scratch import scratch_folder
from pipelines.sources.compressed import unpacking
from pipelines.sources.tables import limits
from pipelines.sources.tables.layout import NeedsSetting
from pipelines.warehouse.database import DatabaseError, complaint
from recsys.errors import Problem

_CHUNK = 2**20


@contextmanager
def scratch_file(path: Path) -> Iterator[Path]:
    """Yield a place for a copy of a file. DuckDB's errors about the copy name the original."""
    with scratch_folder() as folder:
        copy = Path(folder, "input")
        try:
            yield copy
        except DatabaseError as error:
            if "maximum_object_size" in str(error):
                raise Problem(f"{path} has a record {limits.OVERLONG}") from error
            if cause := complaint(error):
                cause = cause.replace(f' in file "{copy}",', "").replace(str(copy), path.name)
                raise Problem(f"{path}: {cause}") from error
            raise


@contextmanager
def utf8_copy(path: Path, encoding: str, tidy: Callable[[str], str] = str) -> Iterator[Path]:
    """Yield an unpacked copy in UTF-8 with plain line ends. `tidy` is given runs of whole lines."""
    with scratch_file(path) as copy:
        try:
            with copy.open("wb") as target:
                target.writelines(tidy(chunk).encode() for chunk in _chunks(path, encoding))
        except UnicodeError as error:
            where = ""
            if isinstance(error, UnicodeEncodeError):
                with copy.open("rb") as written:
                    ends = sum(line.endswith(b"\n") for line in written)
                ends += error.object.count("\n", 0, error.start)
                where = f" at line {ends + 1}"
            cause = f"{path} is not {encoding.removesuffix('-sig')} text{where}"
            raise NeedsSetting(cause, "encoding", "cp1252", "utf-16") from error
        yield copy


def _chunks(path: Path, encoding: str) -> Iterator[str]:
    """A byte that is not text becomes a surrogate, so that writing it tells its place."""
    with unpacking(path) as (plain, position):
        text = TextIOWrapper(plain, encoding, "surrogateescape")
        unpacked = 0
        while chunk := text.read(_CHUNK) + text.readline(limits.ROW_BYTES):
            unpacked += len(chunk)
            if unpacked > max(limits.UNPACKED_FREELY, limits.PACKING * position()):
                raise Problem(
                    f"{path} unpacks to over {limits.PACKING} times its size, which is the "
                    "limit. If that is right, unpack it first"
                )
            yield chunk
