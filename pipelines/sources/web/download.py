"""Whole files: downloaded once, and kept only if they are sound."""

import gzip
import hashlib
import shutil
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from pipelines.disk import whole_or_nothing
from pipelines.sources.web.errors import Blocked, FetchError, Transient, Unreachable
from pipelines.sources.web.fetcher import Fetcher
from recsys.errors import Problem

DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error)
"""What reading a damaged archive raises."""
_GZIP_MARK = b"\x1f\x8b"


def download(
    fetcher: Fetcher, base_url: str, checksums: Mapping[str, str | None], local_route: str
) -> Path:
    """Return a folder that has the named files. A checksum is an MD5 or a SHA-256."""
    with fetcher.store.shelf(base_url, "downloads") as shelf:
        for name, checksum in checksums.items():
            url, path = f"{base_url}/{name}", shelf.folder / name
            if path.exists() and (not checksum or _checksum_like(checksum, path) == checksum):
                continue
            try:
                _fetch(fetcher, url, path, checksum)
            except FetchError as error:
                raise Problem(f"Could not download {url}: {error}. {local_route}") from error
        return shelf.folder


def _fetch(fetcher: Fetcher, url: str, path: Path, checksum: str | None) -> None:
    from pipelines.sources.web.transfer import Transfer  # requests is slow to import

    transfer = Transfer(fetcher, url, path)
    try:
        transfer.complete()
        _require_sound(transfer.file, path.name, checksum)
    except FetchError as error:
        if transfer.is_worth_keeping and isinstance(error, Transient | Unreachable | Blocked):
            raise FetchError(f"{error}. The next run goes on from where it stopped") from error
        transfer.discard()
        raise
    transfer.file.replace(path)
    transfer.discard()


def _checksum_like(expected: str, path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "md5" if len(expected) == 32 else "sha256").hexdigest()


def _undo_second_gzip(path: Path) -> None:
    """A server that compresses all that it sends has packed a .gz file twice."""
    with gzip.open(path) as inner:
        if inner.read(len(_GZIP_MARK)) != _GZIP_MARK:
            return
    with whole_or_nothing(path) as once, gzip.open(path) as inner, once.open("wb") as file:
        shutil.copyfileobj(inner, file)


def _require_sound(path: Path, name: str, checksum: str | None) -> None:
    try:
        if name.endswith(".zip"):
            zipfile.ZipFile(path).close()  # its index is at its end
        elif name.endswith(".gz"):
            _undo_second_gzip(path)
            with gzip.open(path) as file:
                while file.read(2**20):
                    pass
    except DAMAGE as error:
        raise FetchError(f"the file is cut short or damaged ({error})") from error
    if checksum and (found := _checksum_like(checksum, path)) != checksum:
        raise FetchError(
            f"its checksum is {found}, not {checksum}. For a mirror that is meant to differ, "
            f'set checksums = {{ "{name}" = "..." }}'
        )
