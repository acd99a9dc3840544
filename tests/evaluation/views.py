"""The project's SQL, on tables that a test fills by hand."""

from dataclasses import replace
from functools import cache
from itertools import product

from pipelines.steps import plan
from pipelines.study.locate import locate
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import Database
from pipelines.warehouse.step import Plan
from pipelines.warehouse.tables import Column, create_table
from pipelines.watcher import Watcher

ITEMS = "abcdefghijklmnopqrstuvwxyz"
_LINEUP = (
    "recommender family:text algorithm:text position asked:bool variant_of:text members:text[] "
    "compared:bool learnt:bool"
)
_QUESTION = "repeats:bool min_train max_users is_primary:bool"
_DEMAND = "newcomers newcomer_spend:double repeat_pairs:double repeat_spend:double"


@cache
def _steps(primary):
    file = locate("demo")
    protocol = {"protocol": {"primary": f"{primary}@10"}}
    return plan(Study.read(replace(file, document=file.document | protocol))).steps


class Views:
    """`hidden` maps (fold, user) to items; `lists` maps a name to the same. Items are letters.

    `families` gives a name's family, or for a hybrid the list of its members.
    """

    def __init__(self, hidden, lists, cutoffs, families=None, primary="map", **tables):
        pairs = [
            (*key, ITEMS.index(item), 1, None) for key, items in hidden.items() for item in items
        ]
        listed = [
            (name, *key, rank, ITEMS.index(item))
            for name, own in lists.items()
            for key, items in own.items()
            for rank, item in enumerate(items, start=1)
        ]
        lineup = []
        for position, name in enumerate(lists):
            family, members = (families or {}).get(name, "other"), None
            if isinstance(family, list):
                family, members = "hybrid", family
            algorithm = "popular" if name == "top" else name
            lineup.append((name, family, algorithm, position, True, None, members, True, True))
        folds = sorted({fold for fold, _ in hidden})
        tables = {
            "held_out": ("fold user_code item_code history spend:double", pairs),
            "lists": ("recommender fold user_code rank item_code", listed),
            "lineup": (_LINEUP, lineup),
            "cutoffs": ("k", [(k,) for k in cutoffs]),
            "primary_metric": ("metric:text k measure:text", [(primary, cutoffs[0], "MAP")]),
            "question": (_QUESTION, [(False, 1, None, True)]),
            "split_folds": (
                "fold starts:timestamp ends:timestamp",
                [(n, None, None) for n in folds],
            ),
            "candidates": ("fold item_code", list(product(folds, range(len(ITEMS))))),
            "chance": ("precision:double", [(0.001,)]),
            "content_reach": ("recommender terms covered:double", []),
            "demand": (_DEMAND, [(0, None, 0, None)]),
            "shipped": ("recommender value:double", []),
            "other.held_out": ("fold user_code item_code history spend:double", []),
            "other.lists": ("recommender fold user_code rank item_code", []),
            "other.chance": ("precision:double", [(None,)]),
        } | tables
        self._db, self._steps, self._version = Database(), dict(_steps(primary)), 0
        self.replace(**{name: filler(name, *table) for name, table in tables.items() if table})

    def replace(self, **fillers):
        self._version += 1
        for name, make in fillers.items():
            self._steps[name] = replace(
                self._steps[name], deps=(), kind="table", make=make, definition=str(self._version)
            )
        self._build = Build(self._db, Plan(self._steps, ()), {}, None, Watcher())
        return self

    def records(self, view):
        self._build.ensure(view)
        return self._db.records(f"from {view}")

    def __call__(self, view, *key):
        """Return the rest of the one row that starts with `key`."""
        rows = (tuple(record.values()) for record in self.records(view))
        (found,) = (row for row in rows if row[: len(key)] == key)
        return found[len(key) :]


def filler(name, header, rows):
    """Columns are integers, unless the header gives them as name:type."""
    parts = (it.partition(":") for it in header.replace("recommender", "recommender:text").split())
    columns = {column: Column(kind or "integer", "") for column, _, kind in parts}
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    return lambda build: create_table(build.db, name, columns, records)
