"""Where interactions and item content come from, by their names in a study file."""

from pipelines.sources.base import InteractionSource, ItemSource
from pipelines.sources.bookshop import Bookshop
from pipelines.sources.files import InteractionsFile, ItemsFile
from pipelines.sources.movielens import MovieLens

INTERACTION_SOURCES: dict[str, type[InteractionSource]] = {
    "file": InteractionsFile,
    "movielens": MovieLens,
    "generated-bookshop": Bookshop,
}
ITEM_SOURCES: dict[str, type[ItemSource]] = {
    "file": ItemsFile,
}
