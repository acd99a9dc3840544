"""The files of citeulike-a and citeulike-t. Line n describes user, article or tag n, from 0."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from recsys.errors import Problem

T = TypeVar("T")


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8-sig", "replace").rstrip().split("\n")


def counted(path: Path, read: Callable[[str], T]) -> list[list[T]]:
    """Return each line's entries. A line starts with their count, which is not one of them."""
    rows = []
    for number, line in enumerate(_lines(path), start=1):
        try:
            count, *entries = line.split()
            rows.append([read(entry) for entry in entries])
            sound = int(count) == len(entries)
        except (ValueError, KeyError):
            sound = False
        if not sound:
            raise Problem(
                f"{path}, line {number}: expected a count and then that many known ids, such as "
                f'"2 7 9", but found "{line[:60]}"'
            )
    return rows


def _numbered(path: Path) -> dict[int, str]:
    return dict(enumerate(_lines(path)))


def tags_by_article(item_tag: Path, tags: Path) -> dict[int, list[str]]:
    names = _numbered(tags)
    return dict(enumerate(counted(item_tag, lambda tag: names[int(tag)])))


def tags_by_tag(tag_item: Path, tags: Path) -> dict[int, list[str]]:
    names, articles = _lines(tags), counted(tag_item, int)
    if len(names) != len(articles):
        raise Problem(f"{tag_item} has {len(articles):,} lines, but {tags} has {len(names):,}")
    found: dict[int, list[str]] = {}
    for name, tagged in zip(names, articles, strict=True):
        for article in tagged:
            found.setdefault(article, []).append(name)
    return found


def bags_of_words(mult: Path, vocabulary: Path) -> dict[int, str]:
    """Return each article's words as text, each as often as it occurs."""
    words = _numbered(vocabulary)

    def repeated(entry: str) -> str:
        word, times = map(int, entry.split(":"))
        return " ".join([words[word]] * times)

    return dict(enumerate(map(" ".join, counted(mult, repeated))))


def raw_data(column: str, path: Path) -> dict[int, str]:
    """Return a column of raw-data.csv, which counts from 1 unless a subset renumbered it from 0."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.DictReader(file)
        try:
            found = {int(row["doc.id"]): row[column] for row in rows}
        except (KeyError, ValueError, csv.Error) as error:
            raise Problem(
                f"{path}, line {rows.line_num}: expected a number under doc.id, and {column}"
            ) from error
    first = 0 if 0 in found else 1
    return {article - first: value for article, value in found.items()}
