"""The files that a path or a glob names."""

from itertools import islice
from pathlib import Path

from pipelines.sources.tables import limits
from recsys.errors import Problem


def matching_files(path: Path) -> list[Path]:
    """A name that exists is never a pattern, so brackets in a folder's name are only text."""
    files = [path]
    if not path.exists() and set(str(path)) & set("*?["):
        folder = next(parent for parent in path.parents if parent.exists())
        try:
            matches = folder.glob(str(path.relative_to(folder)))
            # Hidden files, and the lock beside an open workbook, are not data.
            found = (
                file for file in matches if file.is_file() and not file.name.startswith((".", "~$"))
            )
            files = sorted(islice(found, limits.FILES + 1))
        except ValueError as error:
            raise Problem(f"{path}: {error}") from error
    if not files:
        raise Problem(f"no file matches {path}")
    if len(files) > limits.FILES:
        raise Problem(f"{path} matches over {limits.FILES:,} files, which is the limit")
    if sum(file.stat().st_size for file in files if file.is_file()) > limits.FILE_BYTES:
        raise Problem(f"{path} holds over {limits.FILE_BYTES // 10**9} GB, which is the limit")
    return files
