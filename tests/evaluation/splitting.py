"""Small studies under each split, and the Given-N split's hash."""

from datetime import date, timedelta
from hashlib import md5
from random import Random

from tests.helpers import random_items

HEADER = ["user_id", "item_id", "stars", "day"]
COLUMNS = {"rating": "stars", "min_rating": 4, "time": "day"}
PROTOCOLS = {
    "given": {"hidden": 2, "min_train": 2, "folds": 3},
    "time": {"window_days": 10, "folds": 2},
    "last": {},
    "cold-items": {},
    "files": {"test": "test.csv"},
}


def random_rows(seed, count=700):
    """Includes repeats, low ratings, and pairs whose rating changes."""
    rng = Random(seed)
    days = [date(2026, 1, 1) + timedelta(number) for number in range(60)]
    return [
        (f"u{rng.randrange(30)}", f"i{rng.randrange(60)}", rng.choice([1, 4, 5]), rng.choice(days))
        for _ in range(count)
    ]


def set_up(project, split, rows, **protocol):
    project.write_items(random_items(items=60))
    project.write_pairs(rows, HEADER)
    if split == "files":
        project.write_pairs([row for row in rows if row[3].month != 2], HEADER)
        project.write_pairs([row for row in rows if row[3].month == 2], HEADER, "test.csv")
    project.configure(protocol=None, interactions=COLUMNS)
    return project.configure(
        protocol={"split": split, "cutoffs": [3]} | PROTOCOLS[split] | protocol
    )


def seeded(*parts):
    return int.from_bytes(md5("/".join(map(str, parts)).encode()).digest()[8:], "little")


def swap_what_fold_0_hides(project, pairs, items):
    """Put other items in its hidden pairs' places. One with a lower hash is hidden in its turn."""
    pairs = set(pairs)
    hidden = {(user, item) for fold, user, item in project.built("hidden") if fold == 0}
    for user, item in sorted(hidden):
        unseen = [f"i{n}" for n in range(items) if (user, f"i{n}") not in pairs | hidden]
        other = min([item, *unseen], key=lambda it, user=user: seeded(0, "pair", user, it))
        pairs = pairs - {(user, item)} | {(user, other)}
    assert len(hidden - pairs) > 10
    project.write_pairs(sorted(pairs))
