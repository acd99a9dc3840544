"""Between the codes that SQL gives users and items, and a fold's rows and columns."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np

from pipelines.warehouse.database import Database
from recsys.matrices import Csr, Ints


@dataclass(frozen=True)
class Codes:
    """The rising codes of a fold's rows and columns: only the users and items that it knows of.

    So not even the shape of its matrix depends on what comes later.
    """

    users: Ints
    items: Ints

    @cached_property
    def items_key(self) -> str:
        return sha256(self.items.tobytes()).hexdigest()

    @cached_property
    def key(self) -> str:
        return sha256(self.users.tobytes()).hexdigest() + self.items_key

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.users), len(self.items)

    def rows(self, user_codes: Ints) -> Ints:
        return _places(self.users, user_codes)

    def columns(self, item_codes: Ints) -> Ints:
        return _places(self.items, item_codes)

    def matrix(self, db: Database, pairs: str) -> Csr:
        """Read a query of distinct (user_code, item_code), and optionally each one's value."""
        users, items, *given = db.arrays(pairs)
        values = given[0] if given else np.ones(len(users), np.float32)
        rows, columns = self.rows(users), self.columns(items)
        if not (known := columns >= 0).all():  # a fold may not know of an item yet
            values, rows, columns = values[known], rows[known], columns[known]
        return Csr((values, (rows, columns)), shape=self.shape)


def _places(known: Ints, codes: Ints) -> Ints:
    """Return each code's place among the known ones, or -1."""
    size = max(known.max(initial=-1), codes.max(initial=-1)) + 1
    if size == len(known):
        return codes
    places = np.full(size, -1, np.int32)
    places[known] = np.arange(len(known))
    return places[codes]
