"""Reads a file through its source, without a study around it."""

from pipelines.sources.files import InteractionsFile, ItemsFile
from pipelines.warehouse.database import Database


def written(path, text):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def rows_of(source, columns="*"):
    with Database() as db, source.query(db) as rows:
        return db.rows(f"select {columns} from ({rows})")


def interactions(path, select="user_id, item_id", **settings):
    return rows_of(InteractionsFile(path=path, **settings), select)


def items(path, *attributes, **settings):
    return rows_of(ItemsFile(path=path, attributes=attributes, **settings))
