"""Users' histories, hidden items and lists, for the report and for `recsys show`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pipelines.warehouse.database import Database

Item = dict[str, Any]
"""A row of `examples_of`."""


@dataclass
class Example:
    user_id: str
    history: list[Item] = field(default_factory=list)
    hidden: list[Item] = field(default_factory=list)
    lists: dict[str, list[Item]] = field(default_factory=lambda: defaultdict(list))


def examples(db: Database, user_codes: Sequence[int]) -> list[Example]:
    users = db.rows(
        "select user_code, user_id from users where list_contains(?, user_code) order by 1",
        user_codes,
    )
    found = {code: Example(user_id) for code, user_id in users}
    for item in db.records(f"from examples_of({list(map(int, user_codes))})"):
        example = found[item["user_code"]]
        if item["part"] == "list":
            example.lists[item["recommender"]].append(item)
        elif item["part"] == "hidden":
            example.hidden.append(item)
        else:
            example.history.append(item)
    return list(found.values())
