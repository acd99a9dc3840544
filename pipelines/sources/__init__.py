"""Where interactions and item content come from, by their names in a study file."""

from pipelines.sources.base import InteractionSource, ItemSource
from pipelines.sources.bookshop import Bookshop
from pipelines.sources.citeulike.dump import CiteULikeDump
from pipelines.sources.citeulike.pages import CiteULikePages
from pipelines.sources.citeulike.public import CiteULikeA, CiteULikeT
from pipelines.sources.content import ContentSource
from pipelines.sources.files import InteractionsFile, ItemsFile
from pipelines.sources.imdb.datasets import ImdbDatasets
from pipelines.sources.imdb.pages import ImdbPages
from pipelines.sources.movielens import MovieLens
from pipelines.sources.wikipedia import Wikipedia

INTERACTION_SOURCES: dict[str, type[InteractionSource]] = {
    "file": InteractionsFile,
    "movielens": MovieLens,
    "citeulike-a": CiteULikeA,
    "citeulike-t": CiteULikeT,
    "citeulike-dump": CiteULikeDump,
    "generated-bookshop": Bookshop,
}
ITEM_SOURCES: dict[str, type[ItemSource]] = {
    "file": ItemsFile,
}
CONTENT_SOURCES: dict[str, type[ContentSource]] = {
    "imdb-pages": ImdbPages,
    "imdb-datasets": ImdbDatasets,
    "wikipedia": Wikipedia,
    "citeulike-pages": CiteULikePages,
}
