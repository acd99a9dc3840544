"""The user's own files and queries."""

from pipelines.sources.files.base import File, Name, Sql
from pipelines.sources.files.interactions import InteractionsFile, ItemFilter, ItemsInInteractions
from pipelines.sources.files.items import ItemsFile

__all__ = [
    "File",
    "InteractionsFile",
    "ItemFilter",
    "ItemsFile",
    "ItemsInInteractions",
    "Name",
    "Sql",
]
