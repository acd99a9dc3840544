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
    "attributes:text[] compared:bool learnt:bool max_k effort gist:text"
)
_QUESTION = "repeats:bool min_train max_users is_primary:bool"
HELD_OUT = "fold user_code item_code history spend:double"
_LISTS = "recommender fold user_code rank item_code"
_DEMAND = (
    "newcomers newcomer_spend:double repeat_pairs:double repeat_spend:double repeated_rows:double"
)
COMBINING = "recommender without:text method:text value:double loss:double is_clear:bool"


@cache
def _steps(primary):
    file = locate("demo")
    protocol = {"protocol": {"primary": f"{primary}@10"}}
    return plan(Study.read(replace(file, document=file.document | protocol))).steps


class Views:
    """`hidden` maps (fold, user) to items; `lists` maps a name to the same. Items are letters.

    `families` gives a name's family, or for a hybrid the list of its members. "top" is the
    bestsellers, "r:title" is r on its titles alone, and a name in brackets was not asked for.
    Each of `tables` is a header and rows, or None to use the project's own SQL after all.
    """

    def __init__(
        self, hidden, lists, cutoffs, families=None, primary="map", repeats=False, **tables
    ):
        pairs = [
            (*key, ITEMS.index(item), 1, None) for key, items in hidden.items() for item in items
        ]
        listed = [
            (name, *key, rank, ITEMS.index(item))
            for name, own in lists.items()
            for key, items in own.items()
            for rank, item in enumerate(items, start=1)
        ]
        lineup = [_member(name, position, families or {}) for position, name in enumerate(lists)]
        folds = sorted({fold for fold, _ in hidden})
        tables = {
            "held_out": (HELD_OUT, pairs),
            "lists": (_LISTS, listed),
            "lineup": (_LINEUP, lineup),
            "cutoffs": ("k", [(k,) for k in cutoffs]),
            "primary_metric": ("metric:text k measure:text", [(primary, cutoffs[0], "MAP")]),
            "question": (_QUESTION, [(repeats, 1, None, True)]),
            "split_folds": (
                "fold starts:timestamp ends:timestamp",
                [(n, None, None) for n in folds],
            ),
            "candidates": ("fold item_code", list(product(folds, range(len(ITEMS))))),
            "chance": ("precision:double", [(0.001,)]),
            "content_reach": ("recommender terms covered:double", []),
            "demand": (_DEMAND, [(0, None, 0, None, 0)]),
            "combining": (COMBINING, []),
            "shipped": ("recommender value:double", []),
            "other.question": (_QUESTION, [(not repeats, 1, None, False)]),
            "other.lineup": (_LINEUP, lineup),
            "other.held_out": (HELD_OUT, []),
            "other.lists": (_LISTS, []),
            "other.chance": ("precision:double", [(0.001,)]),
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

    def database(self, *views):
        for view in views:
            self._build.ensure(view)
        return self._db

    def records(self, view):
        self._build.ensure(view)
        return self._db.records(f"from {view}")

    def rows(self, view, columns="*"):
        self._build.ensure(view)
        return self._db.rows(f"select {columns} from {view}")

    def __call__(self, view, *key):
        """Return the rest of the one row that starts with `key`."""
        (found,) = (row for row in self.rows(view) if row[: len(key)] == key)
        return found[len(key) :]


def _member(name, position, families):
    family, members = families.get(name, "other"), None
    if isinstance(family, list):
        family, members = "hybrid", family
    whole, _, attribute = name.partition(":")
    variant_of, attributes = (whole, [attribute]) if attribute else (None, None)
    algorithm = "popular" if name == "top" else "hybrid" if members else whole.strip("()")
    asked, compared = not name.startswith("("), not variant_of
    about = name, family, algorithm, position, asked, variant_of
    effort = 0 if name == "top" else {"baseline": 1, "hybrid": 3}.get(family, 2)
    return *about, members, attributes, compared, bool(members), None, effort, f"It is {name}."


def filler(name, header, rows):
    """Columns are integers, unless the header gives them as name:type."""
    parts = (it.partition(":") for it in header.replace("recommender", "recommender:text").split())
    columns = {column: Column(kind or "integer", "") for column, _, kind in parts}
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    return lambda build: create_table(build.db, name, columns, records)
