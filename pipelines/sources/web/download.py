"""Whole files: downloaded once, and kept only if they are sound."""

import gzip
import hashlib
import zipfile
import zlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from pipelines.disk import whole_or_nothing
from pipelines.sources.web.errors import FetchError
from pipelines.sources.web.fetcher import Fetcher
from recsys.errors import Problem

DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error)
"""What reading a damaged archive raises."""
DOWNLOAD_LIMIT = 3 * 10**9


def download(
    fetcher: Fetcher, base_url: str, checksums: Mapping[str, str | None], local_route: str
) -> Path:
    """Return a folder that has the named files. A checksum is an MD5 or a SHA-256."""
    with fetcher.store.shelf(base_url, "downloads") as shelf:
        for name, checksum in checksums.items():
            url, path = f"{base_url}/{name}", shelf.folder / name
            if path.exists() and checksum in (None, _checksum_like(checksum, path)):
                continue
            try:
                with whole_or_nothing(path) as unchecked:
                    with unchecked.open("wb") as file:
                        progress = partial(fetcher.watcher.advance, f"downloading {name}")
                        fetcher.client.download(url, file, DOWNLOAD_LIMIT, progress)
                    _require_sound(unchecked, name, checksum)
            except FetchError as error:
                raise Problem(f"Could not download {url}: {error}. {local_route}") from error
        return shelf.folder


def _checksum_like(expected: str | None, path: Path) -> str | None:
    if expected is None:
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "md5" if len(expected) == 32 else "sha256").hexdigest()


def _require_sound(path: Path, name: str, checksum: str | None) -> None:
    try:
        if name.endswith(".zip"):
            zipfile.ZipFile(path).close()  # its index is at its end
        elif name.endswith(".gz"):
            with gzip.open(path) as file:
                while file.read(2**20):
                    pass
    except DAMAGE as error:
        raise FetchError(f"the file is cut short or damaged ({error})") from error
    if (found := _checksum_like(checksum, path)) != checksum:
        raise FetchError(
            f"its checksum is {found}, not {checksum}. For a mirror that is meant to differ, "
            f'set checksums = {{ "{name}" = "..." }}'
        )
